"""Runs models. Importing this package switches off the telemetry of every inference library."""

import os
import sys

# onnxruntime reads this as it loads; its Python switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# OpenVINO's converter reports every `import openvino`. The runtime does without both modules.
sys.modules.update(dict.fromkeys(["openvino.tools.ovc", "openvino_telemetry"]))  # type: ignore[arg-type]
