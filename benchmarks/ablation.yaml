# The customization loss, without and with, at a size that takes a few minutes on two cores.
# Two epochs leave the model room to get better. The data is the quickstart's.
version: 1
output: runs/ablation
note: The frames are drawn by a script.
dataset: {use: table, path: ../examples/quickstart/drawn/steps.csv}
label: {customizer: reference, subsets: full, window_keywords: all}
planners:
  without: &small
    use: vlm
    image_size: 256
    prompt: ../examples/quickstart/prompt.jinja
    max_tokens: 40
    train: &train {epochs: 2, batch_size: 4, learning_rate: 1.5e-3, layers: 12, projector: false}
  preference:
    <<: *small
    train: {<<: *train, customization_loss: {mode: preference, judge: local, every: 4, max_tokens: 40}}
judge: local
metrics: [strict-miou, exact-sr, a-relevance, keyword-coverage]
