"""Write sample model files, and their answers on real crops: `python -m tools.model_samples DIR`.

Run it once for each new version of the model file, and add the result to `tests/models/samples`.
Never renew an old sample: it shows what its own release answered. Only public names are used, so
the script also runs against an earlier release.

The TD-neuron and HSS hold averages of Med-Char (Pavlopoulos et al., 2026; CC BY 4.0). The others
keep their training letters, and so learn from simulated ones.
"""

import io
import json
import sys
import zipfile
from pathlib import Path

import numpy as np

import tdcore


def main(folder: Path) -> None:
    real, simulated = tdcore.open_corpus("med-char"), tdcore.open_corpus("teaching")
    asked = real.take(np.arange(0, len(real), 20))
    real = real.take(np.isin(real.labels, list("αεον")))
    simulated = simulated.take(np.flatnonzero(np.isin(simulated.labels, list("aeo")))[::20])
    models = {
        "td-neuron": (tdcore.TDNeuronClassifier(3, features="strokes", random_state=0), real),
        "hss": (tdcore.HSSClassifier(2), real),
        "local-tangent": (tdcore.LocalTangentClassifier(align=True), simulated),
        "mixture": (tdcore.MixtureDensityClassifier(align=True), simulated),
    }
    # Few axes keep the files small.
    for name, module in list(sys.modules.items()):
        for constant in ("STROKE_DIMENSIONS", "_DIMENSIONS"):
            if name.startswith("tdcore.models") and hasattr(module, constant):
                setattr(module, constant, 16)
    for name, (classifier, letters) in models.items():
        recogniser = tdcore.train_recogniser(letters, classifier)
        data = recogniser.to_bytes()
        version = json.loads(zipfile.ZipFile(io.BytesIO(data)).read("model.json"))["version"]
        path = folder / f"version-{version}-{name}.tdmodel"
        path.write_bytes(data)
        recogniser.read(asked).to_csv(path.with_suffix(".csv"), index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
