version: 1
output: .
seed: 0
note: null
dataset:
  use: table
  path: /tmp/project/steps.csv
split:
  by: video
  test: 0.3
  validation: 0.1
limit: null
label:
  extractor:
    use: llm
    attempts: 4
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
    max_keywords: 3
    source: auto
    frames: 8
  customizer:
    use: llm
    attempts: 4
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
  subsets: all
  window_keywords: remaining
planners:
  retrieval:
    use: retrieval
    encoder:
      use: sentence-transformers
      model: /tmp/project/models/bert
      device: auto
      batch_size: 64
    frame_model: /tmp/project/models/dino
    temperature: 1.0
    threshold: 0.6
    memory: null
    device: auto
  few-shot:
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
    examples: null
  plugin:
    use: last-step
    step: ''
    times: 1
  tuned:
    use: vlm
    model: /tmp/project/models/llava
    weights: null
    train:
      method: lora
      epochs: 1.0
      batch_size: 2
      learning_rate: 0.0002
      projector_learning_rate: null
      warmup: 0.03
      weight_decay: 0.0
      max_grad_norm: 1.0
      rank: 1
      alpha: null
      dropout: 0.0
      layers: null
      projector: true
      max_length: null
      validate_every: null
      validation_examples: 2000
      customization_loss: null
      shared_prefix: true
      tokens_per_pass: null
      checkpointing: false
      fsdp: false
      save_minutes: 10.0
      trackers: []
    prompt: /tmp/project/prompt.jinja
    image_size: null
    max_tokens: 8
    stop_at_repeat: null
    keyword_boost: 0.0
    dtype: auto
    four_bit: false
    seed: 0
    attention: sdpa
    device: auto
    cache_gb: 20.0
    remote_code: false
judge:
  use: cosine
  encoder:
    use: sentence-transformers
    model: /tmp/project/models/bert
    device: auto
    batch_size: 64
  threshold: 0.5
metrics:
- use: strict-miou
  judge:
    use: cosine
    encoder:
      use: sentence-transformers
      model: /tmp/project/models/bert
      device: auto
      batch_size: 64
    threshold: 0.5
- use: a-relevance
  judge:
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
    few_shot: crosstask
    step_examples: null
    rating_examples: null
    attempts: 3
- use: a-sr
  judge:
    use: cosine
    encoder:
      use: sentence-transformers
      model: /tmp/project/models/bert
      device: auto
      batch_size: 64
    threshold: 0.5
  mapper:
    use: llm-order
    judge:
      use: cosine
      encoder:
        use: sentence-transformers
        model: /tmp/project/models/bert
        device: auto
        batch_size: 64
      threshold: 0.5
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
    few_shot: null
    examples: null
    attempts: 3
evaluate: test
reference: generic
probes: []
max_cost: null
max_failures: 0.5
