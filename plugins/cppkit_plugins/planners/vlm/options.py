"""The options of the image-text planners, and the paper's two recipes."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from cppkit import (
    Component,
    Decoding,
    Encoder,
    Judge,
    Options,
    PlanCustomizer,
    Planner,
    Runtime,
    use,
)
from cppkit.text import PLAN_PROMPT
from cppkit_plugins.planners._sampling import Sampling

DEFAULT_WEIGHTS = {"paper": 5e-3, "preference": 0.1}


class CustomizationLoss(Options):
    """A judge compares the model's own plan with the label, for their fit to the keywords."""

    mode: Literal["preference", "paper"] = "preference"
    """`preference` learns from the verdicts. `paper` only logs them: its term has no gradient."""
    judge: Judge = use("local")
    weight: float | None = Field(default=None, ge=0)
    """The loss's share, lambda. The default is 0.1 for `preference` and 0.005 for `paper`."""
    beta: float = Field(default=2.0, gt=0)
    """Scales the gap between two plans' mean log-likelihoods."""
    every: int = Field(default=10, ge=1)
    """Write and judge plans for the batch of every so-many-th step."""
    temperature: float = Field(default=0.0, ge=0)
    """Of the model's own plans. 0 is greedy."""
    max_tokens: int = Field(default=512, ge=1)
    """The longest of those plans. The planner's own decoding options play no part in training."""

    @property
    def share(self) -> float:
        return DEFAULT_WEIGHTS[self.mode] if self.weight is None else self.weight


class ConsensusTargets(Options):
    """One procedure for each task, of the steps that its training videos agree on."""

    encoder: Encoder = use("sentence-transformers")
    """Tells which steps agree, and where in that procedure a frame's own step is."""


class Targets(Options):
    """The answers that a model learns in place of the labels. They start from its `draft`."""

    consensus: ConsensusTargets | None = None
    """With no `draft`, they start from the rest of the task's usual procedure."""
    judge: Judge | None = use("cosine", threshold=0.45)
    """Matches steps, to drop those that the video lacks and add those that only it has."""
    customizer: PlanCustomizer = use("wishes")
    """Tailors the result to the example's keywords."""
    extra_wishes: int = Field(default=0, ge=0, le=50)
    """More examples for each frame, with those of all examples' wishes that its steps break."""


class Training(Options):
    """How a model is fine-tuned. Its vision tower always stays frozen."""

    method: Literal["lora", "full"] = "lora"
    """Low-rank adapters on the language model, or all of its weights."""
    epochs: float = Field(default=3, gt=0)
    """Passes over the training examples. A fraction is allowed."""
    batch_size: int = Field(default=16, ge=1)
    """Examples a step over all processes, on average: a frame's examples stay together."""
    learning_rate: float = Field(default=2e-4, gt=0)
    """AdamW's peak, from which it falls along a cosine."""
    projector_learning_rate: float | None = Field(default=None, gt=0)
    """The projector's own peak. Set it lower where `learning_rate` is high."""
    warmup: float = Field(default=0.03, ge=0, le=1)
    """The share of the steps over which the learning rate rises."""
    weight_decay: float = Field(default=0.0, ge=0)
    max_grad_norm: float = Field(default=1.0, gt=0)
    """Longer gradients are scaled down to this."""
    rank: int = Field(default=16, ge=1)
    """Of the adapters."""
    alpha: float | None = Field(default=None, gt=0)
    """The adapters' output is scaled by alpha / rank. The default is twice the rank."""
    dropout: float = Field(default=0.0, ge=0, lt=1)
    """On the adapters' input."""
    layers: int | None = Field(default=None, ge=1)
    """Train only this many of the language model's top layers."""
    projector: bool = True
    """Train the projector. Without it, the backward pass stops below the trained `layers`."""
    frameless: bool = False
    """Also learn the whole plan of each training video that has no frames, from its text alone."""
    max_length: int | None = Field(default=None, ge=1)
    """Examples of more tokens are left out, never cut. The default is the model's own limit."""
    validate_every: int | None = Field(default=None, ge=1)
    """Steps between validations, besides those after each epoch. The best weights are kept."""
    validation_examples: int = Field(default=2000, ge=0)
    """The most that are used. With none, the last weights are kept."""
    customization_loss: CustomizationLoss | None = None
    shared_prefix: Runtime[bool] = True
    """Read a frame once for all its keyword subsets. The gradients are the same either way."""
    tokens_per_pass: Runtime[int | None] = Field(default=None, ge=1)
    """Gradients add up over passes of about this size: 1,024 on a CPU, else 4,096."""
    checkpointing: Runtime[bool] = False
    """Compute activations again in the backward pass: far less memory, a third more time."""
    fsdp: Runtime[bool] = False
    """Shard the model over the processes. An accelerate configuration can also ask for this."""
    save_minutes: Runtime[float] = Field(default=10, ge=0)
    """Time between checkpoints."""
    trackers: Runtime[list[str]] = []
    """Any of accelerate's, such as `tensorboard` or `wandb`."""

    @property
    def lora_scale(self) -> float:
        return self.alpha / self.rank if self.alpha else 2.0


class Llava15Training(Training):
    """The paper's recipe for LLaVA-1.5."""

    rank: int = Field(default=128, ge=1)
    """Of the adapters."""
    checkpointing: Runtime[bool] = True
    """Compute activations again in the backward pass: far less memory, a third more time."""


class LlavaNextTraining(Llava15Training):
    """The paper's recipe for LLaVA-NeXT."""

    method: Literal["lora", "full"] = "full"
    """Low-rank adapters on the language model, or all of its weights."""
    epochs: float = Field(default=4, gt=0)
    """Passes over the training examples. A fraction is allowed."""
    fsdp: Runtime[bool] = True
    """Shard the model over the processes. A whole copy with its optimizer takes over 100 GB."""


class Settings(Component):
    """All that a planner is told. `VLM` adds what it does."""

    model: str | Path = "HuggingFaceTB/SmolVLM-256M-Instruct"
    """A name on the Hugging Face hub, or a folder."""
    weights: Path | None = None
    """What an earlier training learnt: the `weights` folder that its planner.yaml names."""
    train: Training | None = None
    """How to fine-tune. Without it, the model plans as it is."""
    draft: Planner | None = None
    """A planner, such as `grounded`, whose plan the model is shown and revises."""
    targets: Targets | None = None
    """How the answers to learn are made. With `null`, they are the labels. A `draft` sets it."""
    prompt: Path = PLAN_PROMPT
    """A Jinja template of `task` and `keywords`. Training is fastest with the keywords last."""
    image_size: int | None = Field(default=None, ge=1)
    """SmolVLM sees a square of this side, and a Qwen at most its area. Half costs a quarter."""
    pad: bool = False
    """LLaVA-1.5 sees a picture padded to a square, not its centre. `weights` keep their own way."""
    sampling: Decoding[Sampling | None] = None
    """Sample several plans, and compose them into one. Without it, decoding is greedy."""
    max_tokens: Decoding[int] = Field(default=512, ge=1)
    """The longest plan that the model may write."""
    stop_at_repeat: Decoding[bool | None] = None
    """End a plan at a repeated step. By default only if untrained: some true plans repeat steps."""
    keyword_boost: Decoding[float] = Field(default=0.0, ge=0)
    """Added to the logits of a keyword that the plan still lacks, and taken from those that end."""
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    """`auto` is float32 on a CPU, else 16 bits. Trained weights are always kept in float32."""
    four_bit: bool = False
    """Hold the language model in 4 bits, for LoRA on a small GPU. Needs bitsandbytes."""
    seed: int = Field(default=0, ge=0)
    """Of the adapters' first values, the examples' order and sampling. A pipeline sets it."""
    attention: Runtime[Literal["sdpa", "eager"]] = "sdpa"
    """`eager` is slower, and works with every model."""
    device: Runtime[str] = "auto"
    cache_gb: Runtime[float] = Field(default=20, ge=0)
    """The most disk space that cached vision features take."""
    remote_code: Runtime[bool] = False
    """Run Python code that comes with the model. Only for authors whom you trust."""

    @property
    def model_name(self) -> str:
        return self.model.name if isinstance(self.model, Path) else self.model

    @property
    def ends_at_repeat(self) -> bool:
        untrained = self.weights is None and self.train is None
        return untrained if self.stop_at_repeat is None else self.stop_at_repeat

    @model_validator(mode="before")
    @classmethod
    def _a_draft_has_targets(cls, options: Any) -> Any:
        # As a plain default, its slots would enter the fingerprints of planners without a draft.
        has_draft = isinstance(options, dict) and options.get("draft") is not None
        return {"targets": {}, **options} if has_draft else options

    @model_validator(mode="after")
    def _targets_have_one_start(self) -> Self:
        targets = self.targets
        if targets and self.train and bool(self.draft) == bool(targets.consensus):
            raise ValueError("`targets` needs either a `draft` or `targets.consensus`, not both.")
        return self

    @model_validator(mode="after")
    def _four_bit_is_frozen(self) -> Self:
        if self.four_bit and self.train and self.train.method == "full":
            raise ValueError("4-bit weights cannot be trained: set train.method to lora.")
        return self
