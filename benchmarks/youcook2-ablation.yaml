# The customization loss on YouCook2: the fine-tuned SmolVLM learns wishes for some 150 steps,
# without the loss and with it. The labels are made by rule, and the loss's judge shares those rules.
# Run youcook2-own-steps.yaml first, and link the weights that its planner.yaml names:
#
#   ln -s "$PWD"/benchmarks/runs/youcook2-own-steps/planners/fine-tuned/fits/*/weights benchmarks/runs/weights
#   cppkit run benchmarks/youcook2-ablation.yaml --set dataset.root=DIR --set dataset.media=DIR/frames
#   python benchmarks/customization.py benchmarks/runs/youcook2-ablation --versus without
version: 1
output: runs/youcook2-ablation
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
label: {extractor: wishes, customizer: wishes, window_keywords: all}
seeds: [0, 1, 2]
planners:
  without: &continued
    use: vlm
    weights: runs/weights
    dtype: bfloat16  # on a CPU without avx512_bf16, float32 is far faster
    image_size: 256
    prompt: short-prompt.jinja
    max_tokens: 100
    stop_at_repeat: true
    train: &steps
      {epochs: 0.14, batch_size: 3, learning_rate: 5.0e-4, layers: 12, projector: false, validation_examples: 0}
  preference:
    <<: *continued
    train:
      <<: *steps
      customization_loss: {judge: local, every: 5, weight: {try: [0.3, 1.0]}, max_tokens: 60}
judge: {use: cosine, threshold: 0.6}
metrics: [tailored-miou, wishes-kept]  # the first chooses the weight, on validation
