# yaml-language-server: $schema=pipeline.schema.json
#
# A pipeline for your own videos. Paths are relative to this file.
#
#   cppkit annotate videos                  propose videos/steps.csv, for you to correct
#   cppkit run pipeline.yaml --dry-run      count examples, calls and cost
#   cppkit run pipeline.yaml                run it, or resume it
#   cppkit plugins NAME                     the options of anything named below
version: 1
output: runs/mine
seed: 0

# One row a step, with the columns video, task, start, step, and optionally end, keywords, split.
dataset: {use: table, path: videos/steps.csv}

# Videos without keywords of their own get some here. These two need no model.
label:
  extractor: distinctive-terms
  customizer: reference

# The paper's labels instead: set GEMINI_API_KEY and OPENAI_API_KEY, and replace `label` with this.
# label:
#   extractor: {use: llm, chat: {use: litellm, model: gemini/gemini-3.5-flash-lite}}
#   customizer: {use: llm, chat: {use: litellm, model: openai/gpt-6-luna}}
# max_cost: 5        # US dollars; the run stops there, and resumes when you raise it

planners:
  typical: typical              # a control that sees nothing: the score to beat
  keywords-only: keywords-only  # a control that only repeats the keywords
  retrieval: retrieval          # steps from the training videos that look most alike
  # grounded: grounded          # places the frame in the training videos' steps; downloads up to 5 GB
  # gpt: {use: llm, chat: {use: litellm, model: openai/gpt-6-luna}, shots: 10}
  # fine-tuned: {use: vlm, model: HuggingFaceTB/SmolVLM-256M-Instruct, train: {epochs: 3}}

judge: local
metrics: [strict-miou, a-sr, a-macc, a-miou, exact-sr, keyword-coverage]

# Plan each example again with another's frame and keywords, to see if a planner uses them.
# probes: [frame, keywords]
