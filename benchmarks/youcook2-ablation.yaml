# The customization loss on YouCook2: the fine-tuned SmolVLM goes on for a few steps, without it
# and with it. Run youcook2-finetune.yaml first, and link the weights that its planner.yaml names:
#
#   ln -s "$PWD"/benchmarks/runs/youcook2-finetune/planners/fine-tuned/fits/*/weights benchmarks/runs/weights
#   cppkit run benchmarks/youcook2-ablation.yaml --set dataset.root=DIR --set dataset.media=DIR/frames
version: 1
output: runs/youcook2-ablation
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
label: {extractor: distinctive-terms, customizer: reference, subsets: full, window_keywords: all}
seeds: [0, 1, 2]
evaluate: validation
planners:
  without: &continued
    use: vlm
    weights: runs/weights
    dtype: bfloat16  # on a CPU without avx512_bf16, float32 is far faster
    image_size: 256
    max_tokens: 100
    stop_at_repeat: true
    prompt: short-prompt.jinja
    train: &steps
      {epochs: 0.05, batch_size: 8, learning_rate: 3.0e-4, layers: 16, projector: false, validation_examples: 0}
  preference:
    <<: *continued
    train:
      <<: *steps
      customization_loss: {judge: cosine, every: 1, weight: 1.0, max_tokens: 80}
judge: {use: cosine, threshold: 0.6}
metrics: [strict-miou, keyword-coverage]
