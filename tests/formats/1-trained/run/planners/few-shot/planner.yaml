format: 1
fit: 3126db442aa0
fingerprint: d9c3c59806ff511b05a45ebd4a4f60a8
planner:
  use: llm
  chat:
    use: litellm
    model: openai/gpt-6-luna
    api_base: http://127.0.0.1:34849/v1
    api_key_env: null
    concurrency: 8
    timeout: 180.0
    retries: 0
    price: null
    service_tier: null
    reasoning_effort: null
    image_size: 768
    video_detail: low
  retry_keywords: false
  max_tokens: 1024
  stop_at_repeat: false
  shots: 1
  picker: null
  seed: 0
  frames: true
  examples: fits/3126db442aa0/shots
