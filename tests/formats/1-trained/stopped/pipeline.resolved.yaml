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
label: null
planners:
  tuned:
    use: vlm
    model: /tmp/project/models/llava
    weights: null
    train:
      method: lora
      epochs: 3.0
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
      save_minutes: 0.0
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
  use: exact
metrics:
- use: strict-miou
  judge:
    use: exact
evaluate: test
reference: generic
probes: []
max_cost: null
max_failures: 0.5
