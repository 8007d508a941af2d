"""The fast path of training: the gradients of `scoring.Scorer`, in less time and memory."""
