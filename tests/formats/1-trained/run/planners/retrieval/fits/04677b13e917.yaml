format: 1
fit: 04677b13e917
fingerprint: 7f9f13f46af53d57a95613a45e22f8ab
planner:
  use: retrieval
  encoder:
    use: sentence-transformers
    model: /tmp/project/models/bert
    device: auto
    batch_size: 64
  frame_model: /tmp/project/models/dino
  temperature: 1.0
  threshold: 0.6
  memory: fits/04677b13e917/memory
  device: auto
