"""litellm, imported so that it uses the network for calls alone and prints nothing."""

import logging
import os
import warnings

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # else it downloads its table of models
os.environ["LITELLM_OFFLINE_MODE"] = "true"
os.environ["LITELLM_MODE"] = "PRODUCTION"  # else it loads a .env file into the environment

import litellm

litellm.suppress_debug_info = True
litellm.disable_hf_tokenizer_download = True
# Its log repeats what servers answer, and a server may echo the key.
logging.getLogger("LiteLLM").disabled = True
warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier")  # on its own types for Gemini

__all__ = ["litellm"]
