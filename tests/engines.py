from alento.engines.native.library import kernels


def cpu_engines():
    """Those of the default install that run here, the fastest first."""
    return ("native", "onnx") if kernels() else ("onnx",)
