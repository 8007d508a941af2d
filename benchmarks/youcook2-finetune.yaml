# SmolVLM-256M, fine-tuned on YouCook2, beside the best blind plan.
#
#   cppkit run benchmarks/youcook2-finetune.yaml --set dataset.root=DIR --set dataset.media=DIR/frames
#
# To try other options, add --set evaluate=validation. For a second epoch, on the frames alone:
#
#   ln -s "$PWD"/benchmarks/runs/youcook2-finetune/planners/fine-tuned/fits/*/weights benchmarks/runs/weights
#
# and add to the first command:
#
#   --set output=benchmarks/runs/youcook2-second --set planners.fine-tuned.weights=benchmarks/runs/weights
#   --set 'planners.fine-tuned.train={epochs: 1, batch_size: 4, learning_rate: 7.0e-4, projector_learning_rate: 2.0e-4}'
version: 1
output: runs/youcook2-finetune
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
label: {extractor: distinctive-terms, customizer: reference, subsets: full, window_keywords: all}
planners:
  consensus: consensus
  fine-tuned:
    use: vlm
    dtype: bfloat16  # on a CPU without avx512_bf16, float32 is far faster
    image_size: 256
    max_tokens: 160
    prompt: short-prompt.jinja
    stop_at_repeat: true
    keyword_boost: 4
    train: {epochs: 1, batch_size: 4, learning_rate: 1.0e-3, projector_learning_rate: 1.0e-4, frameless: true}
judge: {use: cosine, threshold: 0.6}
metrics: [strict-miou, keyword-coverage]
probes: [frame]
