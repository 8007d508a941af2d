# Customization on YouCook2, with no key: each video gets two wishes that its task often breaks.
# The wishes and the labels are made by rule, and `grounded` tailors by those same rules.
# `fine-tuned` learns to tailor a draft that was made without the wishes, and applies no rule itself.
#
#   cppkit run benchmarks/youcook2-wishes.yaml --set dataset.root=DIR --set dataset.media=DIR/frames
#   python benchmarks/customization.py benchmarks/runs/youcook2-wishes
#
# To try other options, add --set evaluate=validation.
version: 1
output: runs/youcook2-wishes
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
label:
  extractor: wishes
  customizer: wishes
  subsets: full
  window_keywords: all  # with `remaining`, their number gives away the position
planners:
  keywords-only: keywords-only
  consensus: consensus
  grounded: &grounded {use: grounded, chat: null}
  fine-tuned:
    use: vlm
    draft: *grounded
    dtype: bfloat16  # on a CPU without avx512_bf16, float32 is far faster
    image_size: 256
    prompt: short-prompt.jinja
    max_tokens: 320
    targets: {judge: null, extra_wishes: 3}
    train: {epochs: 1, batch_size: 4, learning_rate: 7.0e-4, rank: 32, projector: false, validation_examples: 0}
judge: {use: cosine, threshold: 0.6}
metrics: [strict-miou, tailored-miou, wishes-kept, {use: strict-miou, judge: local}, {use: tailored-miou, judge: local}]
