"""Write the folder that TorchServe, or KServe's storage initializer, starts from."""

import shutil
import tempfile
from pathlib import Path

from model_archiver import ModelArchiverConfig
from model_archiver.model_packaging_utils import ModelExportUtils

from tendsto.errors import InputError
from tendsto.significance.model import SignificanceModel

_HANDLER = Path(__file__).with_name("handler.py")
_CONFIG = Path(__file__).with_name("config.properties")


def export(model: SignificanceModel, version: str, folder: Path) -> Path:
    """Write `model-store/significance.mar` and `config/config.properties`. Returns the first.

    An older archive is replaced in one step. A configuration that is there already is kept, as
    it may have been edited.
    """
    archive, config = folder / "model-store" / f"{model.NAME}.mar", folder / "config" / _CONFIG.name
    manifest = ModelExportUtils.generate_manifest_json(
        ModelArchiverConfig(model.NAME, _HANDLER.name, version)
    )
    try:
        for file in (archive, config):
            file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            model.save(contents := Path(scratch, "contents"))
            shutil.copyfile(_HANDLER, contents / _HANDLER.name)
            # Not `ModelArchiver`, which deletes whatever $TMPDIR holds under the model's name.
            ModelExportUtils.archive(scratch, model.NAME, str(contents), manifest)
            if not config.exists():
                shutil.copyfile(_CONFIG, Path(scratch, _CONFIG.name)).replace(config)
            Path(scratch, archive.name).replace(archive)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    return archive
