"""Our int8 encoder against ONNX Runtime's, on one thread. It needs onnx and onnxruntime."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
import torch
import typer
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from timing import race, report

from nlpfcis.encoder.network import EncoderNetwork
from nlpfcis.encoder.pretrained import fetch

ENCODER, EXPORTED = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"


def main(text: Path, rounds: int = 15) -> None:
    """TEXT has a thousand words or more."""
    onnxruntime.disable_telemetry_events()
    torch.set_num_threads(1)
    network = EncoderNetwork(fetch(ENCODER), window=256, overlap=0, rank=0, precision="int8").eval()
    pieces = np.concatenate(network.wordpieces.split(text.read_text("utf-8").split()))
    exact, quantized = sessions()
    for count, length in ((4, 206), (1, 18)):
        sequences = list(pieces[: count * length].reshape(count, length))
        ids = np.array([[*network.wordpieces.prefix, *own, *network.wordpieces.suffix] for own in sequences])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        runs = {
            "nlpfcis": lambda sequences=sequences: torch.cat([own for _, own in network.encode(sequences)]),
            "ONNX Runtime": lambda inputs=inputs: torch.tensor(quantized.run(None, inputs)[0]),
        }
        report(f"{count} x {length} wordpieces", race(runs, rounds))
        reference = torch.tensor(exact.run(None, inputs)[0])
        for name, run in runs.items():
            print(f"  {name}: cosine {torch.cosine_similarity(run(), reference, dim=2).mean():.4f} to fp32")


def sessions() -> list[onnxruntime.InferenceSession]:
    """In fp32, and with dynamic int8."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with TemporaryDirectory() as folder:
        fused, quantized = f"{folder}/fused.onnx", f"{folder}/quantized.onnx"
        optimize_model(hf_hub_download(EXPORTED, "onnx/model.onnx"), "bert").save_model_to_file(fused)
        quantize_dynamic(
            fused,
            quantized,
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            # Fused operators do not say that they give floats.
            extra_options={"DefaultTensorType": 1},
        )
        return [onnxruntime.InferenceSession(path, options) for path in (fused, quantized)]


if __name__ == "__main__":
    typer.run(main)
