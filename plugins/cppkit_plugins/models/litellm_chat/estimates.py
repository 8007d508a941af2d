"""What a request would use, or has used where the server does not say."""

from contextlib import suppress

from cppkit import ChatRequest, Clip, InputError, Picture, Usage
from cppkit.media import duration
from cppkit_plugins.models.litellm_chat.library import litellm
from cppkit_plugins.models.litellm_chat.profile import Profile

MESSAGE_TOKENS = 4
PICTURE_TOKENS = 800
VIDEO_TOKENS_A_SECOND = {"low": 100, "high": 300}
ASSUMED_SECONDS = 300  # of a video whose length cannot be read
REPLY_SHARE = 1 / 3  # token limits leave about this much room to spare


def estimate(profile: Profile, request: ChatRequest, reply: str | None = None) -> Usage:
    sent = MESSAGE_TOKENS * len(request.messages)
    for part in request.parts:
        if isinstance(part, Picture):
            sent += PICTURE_TOKENS
        elif isinstance(part, Clip):
            sent += round(_seconds(part) * VIDEO_TOKENS_A_SECOND[profile.settings.video_detail])
        else:
            sent += litellm.token_counter(text=part)  # by the tokenizer that litellm bundles
    usual = round(request.max_tokens * REPLY_SHARE)
    written = usual if reply is None else litellm.token_counter(text=reply)
    cost = profile.cost(sent, written, profile.settings.batches(request))
    return Usage(calls=1, input_tokens=sent, output_tokens=written, cost=cost)


def _seconds(clip: Clip) -> float:
    end = clip.end
    if end is None and clip.path:
        with suppress(InputError):  # the real run reports a broken file
            end = duration(clip.path)
    return ASSUMED_SECONDS if end is None else max(end - (clip.start or 0), 0)
