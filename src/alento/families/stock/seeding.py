"""Makes a Piper graph take its noise as inputs, so that a seed decides what it says."""

from pathlib import Path

import onnx
from onnx import helper

from alento.errors import ModelError


def take_noise_as_input(source: Path, target: Path, prefix: str) -> None:
    """The noise's shape is only known inside the graph, so each input is a flat pool that the graph cycles over."""
    try:
        model = onnx.load(source)
    except Exception as error:  # protobuf's own
        raise ModelError(f"{source} is not an ONNX model; download the voice again") from error
    nodes = []
    for node in model.graph.node:
        if node.op_type != "RandomNormalLike":
            nodes.append(node)
            continue
        pool, (like,) = f"{prefix}{len(model.graph.input)}", node.input
        model.graph.input.append(helper.make_tensor_value_info(pool, onnx.TensorProto.FLOAT, [None]))
        zero, one, count, size, order, cycled, flat, shape = (f"{pool}.{step}" for step in range(8))
        nodes += [
            helper.make_node("Constant", [], [zero], value_int=0),
            helper.make_node("Constant", [], [one], value_int=1),
            helper.make_node("Size", [like], [count]),
            helper.make_node("Size", [pool], [size]),
            helper.make_node("Range", [zero, count, one], [order]),
            helper.make_node("Mod", [order, size], [cycled]),
            helper.make_node("Gather", [pool, cycled], [flat]),
            helper.make_node("Shape", [like], [shape]),
            helper.make_node("Reshape", [flat, shape], node.output),
        ]
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    onnx.save(model, target)
