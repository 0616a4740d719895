import os
import tracemalloc

import numpy as np
import photos
import pytest
from PIL import Image

from facesub.datasets import batches


def test_folders_name_people_and_litter_is_passed_over(crop, tmp_path):
    root = tmp_path / "people"
    for name in ("7/10.png", "007/trip/1.png", ".cache/1.png"):
        photos.noise(root / name)
    pixels = photos.noise(root / "7/2.PNG", seed=1)
    photos.litter(root)
    photos.litter(root / "7")
    (root / "7" / "loop").symlink_to(root)
    faces, messages = crop(root, "--align", "none", "--strict")
    found = [os.path.relpath(source, root) for source in faces.labels.source]
    assert found == ["007/trip/1.png", "7/2.PNG", "7/10.png"]
    assert list(faces.labels.subject) == ["007", "7", "7"]
    np.testing.assert_allclose(faces.images[1], pixels / 255, atol=1e-6)
    assert messages == "Crops: 3 at 12x12. People: 2 (007, 7). Skipped: 0.\n"


def test_an_image_beside_the_peoples_folders_is_nobodys(run, crop, tmp_path):
    for name in ("ann/1.png", "stray.png"):
        photos.noise(tmp_path / "people" / name)
    faces, _ = crop(tmp_path / "people", "--align", "none")
    assert list(faces.labels.subject) == ["ann", ""]
    refused = run("learn-warped", tmp_path / "cropped.h5", "-o", tmp_path / "g.h5", status=1)
    assert "stray.png: has no subject" in refused.stderr


@pytest.mark.parametrize("end", ["\n", "\r\n", "\0"])
def test_paths_on_standard_input(crop, tmp_path, end):
    paths = [tmp_path / "Zoë K" / "a b.png", tmp_path / "bo" / "1.png"]
    for path in paths:
        photos.noise(path)
    faces, _ = crop("-", "--align", "none", stdin="".join(f"{path}{end}" for path in paths))
    assert list(faces.labels.subject) == ["Zoë K", "bo"]


def test_a_name_that_is_not_unicode_is_spelled_out(crop, tmp_path):
    photos.noise(tmp_path / "in" / os.fsdecode(b"Zo\xeb") / "1.png")
    assert crop(tmp_path / "in", "--align", "none")[0].labels.subject[0] == "Zo\\xeb"


def test_bad_images_keep_a_row_and_are_errors_when_strict(crop, tmp_path):
    folder = tmp_path / "ann"
    photos.noise(folder / "5.png")
    (folder / "1.png").touch()
    (folder / "2.jpg").write_text("<html>Not found</html>")
    (folder / "3.png").write_bytes((folder / "5.png").read_bytes()[:99])
    Image.new("L", (12, 12), 40).save(folder / "4.png")
    faces, messages = crop(folder, "--align", "none")
    causes = ["empty file", "not an image", "damaged or truncated", "the image has one constant"]
    for row, cause in enumerate(causes):
        assert faces.labels.problem[row].startswith(cause) and not faces.images[row].any()
        assert f"{faces.labels.source[row]}: {cause}" in messages
    assert len(faces.usable()) == 1 and "Skipped: 4" in messages

    before = (tmp_path / "cropped.h5").read_bytes()
    assert "1.png: gave no crop" in crop(folder, "--align", "none", "--strict", status=1)[1]
    assert (tmp_path / "cropped.h5").read_bytes() == before


def test_mixed_sizes_need_a_size(crop, tmp_path):
    photos.noise(tmp_path / "ann" / "1.png", (200, 300))
    assert crop(tmp_path / "ann", "--align", "none")[0].images.shape == (1, 96, 64)
    photos.noise(tmp_path / "ann" / "2.png", (20, 20))
    _, messages = crop(tmp_path / "ann", "--align", "none", status=1)
    assert "2.png: is 20x20, but the first image is 200x300" in messages
    faces, _ = crop(tmp_path / "ann", "--align", "none", "--size", "30x40")
    assert faces.images.shape == (2, 40, 30)


def test_sources_that_hold_no_images(crop, tmp_path):
    assert "nowhere: no such file or folder" in crop(tmp_path / "nowhere", status=1)[1]
    assert "there are no images in it" in crop(tmp_path, status=1)[1]
    photos.noise(tmp_path / "1.png")
    assert "no image gave a crop" in crop(tmp_path / "1.png", status=1)[1]
    crop(tmp_path / "1.png", "--align", "none")
    dataset = (tmp_path / "cropped.h5").rename(tmp_path / "earlier.h5")
    assert "is a dataset file, not images" in crop(dataset, status=1)[1]


def test_pixels_stream_through(run, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_PIXELS", 4 * 200 * 200)
    photos.noise(tmp_path / "1.png")
    arguments = ("crop", "-", "--align", "none", "--size", "200x200", "-o", tmp_path / "out.h5")
    run(*arguments, stdin=f"{tmp_path}/1.png\n")
    tracemalloc.start()
    run(*arguments, stdin=f"{tmp_path}/1.png\n" * 200)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < (tmp_path / "out.h5").stat().st_size / 8
