"""Builds the native engine. If that fails, the install goes on without it, and the `onnx` engine runs."""

from pathlib import Path

from setuptools import Extension, setup

SOURCES = Path("src/alento/engines/native/cpp")

library = Extension(
    "alento.engines.native._compiled",  # a plain shared library, loaded with ctypes
    sources=sorted(map(str, SOURCES.rglob("*.cpp"))),
    depends=sorted(map(str, SOURCES.rglob("*.h"))),
    extra_compile_args=["-std=c++20", "-O3", "-g0", "-ffp-contract=fast", "-fno-math-errno", "-fvisibility=hidden"],
    extra_link_args=["-pthread"],
    language="c++",
    py_limited_api=True,
    optional=True,
)

setup(ext_modules=[library], options={"bdist_wheel": {"py_limited_api": "cp311"}})
