# Your own videos, with local models only: no key and no GPU. From the repository's root:
#
#   cppkit annotate my-videos        # writes my-videos/steps.csv; correct it in a spreadsheet
#   cppkit run examples/own-videos/pipeline.yaml --set dataset.path=my-videos/steps.csv
#
# Add --until label to stop at the training examples.
version: 1
output: ../../runs/own-videos

shared:
  eyes: {use: transformers, model: HuggingFaceTB/SmolVLM2-500M-Video-Instruct}
  writer: {use: transformers, model: HuggingFaceTB/SmolLM2-1.7B-Instruct}

dataset: {use: table, path: steps.csv}

label:
  # A video with keywords in the table keeps those.
  extractor: {use: llm, chat: {ref: eyes}, frames: 3, max_keywords: 2}
  customizer: {use: llm, chat: {ref: writer}}
  subsets: full  # one tailored plan a video; `all` writes one for each subset of its keywords

planners:
  typical: typical
  keywords-only: keywords-only
  grounded: grounded
