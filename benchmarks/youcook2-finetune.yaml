# SmolVLM-256M, fine-tuned on YouCook2 with no library and no keywords, beside the best blind plan.
#
#   cppkit run benchmarks/youcook2-finetune.yaml --set dataset.root=DIR --set dataset.media=DIR/frames
#
# It learns, for each frame, the rest of the procedure that the task's training videos agree on.
# To try other options, add --set evaluate=validation. To compose samples, which needs no new
# training, add --set 'planners.fine-tuned.sampling={plans: 10}'.
version: 1
output: runs/youcook2-finetune
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
planners:
  consensus: consensus
  fine-tuned:
    use: vlm
    dtype: bfloat16  # on a CPU without avx512_bf16, float32 is far faster
    image_size: 384  # at 256 it can hardly tell one step from another
    prompt: short-prompt.jinja
    max_tokens: 256
    targets: {consensus: {}, judge: null}
    train: {epochs: 3, batch_size: 4, learning_rate: 7.0e-4, rank: 32, projector_learning_rate: 2.0e-5}
judge: {use: cosine, threshold: 0.6}
metrics: [strict-miou, {use: strict-miou, judge: local}]
probes: [frame]
