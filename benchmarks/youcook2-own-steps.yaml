# SmolVLM-256M learns each YouCook2 video's own steps, as in the paper. The ablation starts from it.
# youcook2-finetune.yaml has the recipe that plans better.
#
#   cppkit run benchmarks/youcook2-own-steps.yaml --set dataset.root=DIR --set dataset.media=DIR/frames
#
# To try other options, add --set evaluate=validation. For greedy decoding, which needs no new
# training, add --set planners.fine-tuned.sampling=null --set planners.fine-tuned.stop_at_repeat=true.
version: 1
output: runs/youcook2-own-steps
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
planners:
  consensus: consensus
  fine-tuned:
    use: vlm
    dtype: bfloat16  # on a CPU without avx512_bf16, float32 is far faster
    image_size: 256
    prompt: short-prompt.jinja
    max_tokens: 128
    sampling: {plans: 5}
    train: {epochs: 1.5, batch_size: 4, learning_rate: 1.0e-3, projector_learning_rate: 1.0e-4, frameless: true}
judge: {use: cosine, threshold: 0.6}
metrics: [strict-miou, {use: strict-miou, judge: local}]
probes: [frame]
