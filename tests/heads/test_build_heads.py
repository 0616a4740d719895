import json

import cv2
import h5py
import numpy as np
import pytest
import trimesh
from scanned import load_scan

from facesub import heads, storage
from facesub.errors import DataError
from facesub.heads.alignment import IN_FRAME, aligned
from facesub.heads.model import GAMMA
from facesub.heads.resampling import Mesh, resample
from facesub.heads.template import grid_triangles
from facesub.storage import basel

GRID = (90, 75)
TRIANGLES = grid_triangles(*GRID)


def remeshed(values):
    """(points, 3) values on another grid, which stops short of the hairline, ears and throat."""
    grid = np.asarray(values, np.float32).reshape(heads.ROWS, heads.COLUMNS, 3)
    return cv2.resize(grid[4:-3, 3:-3], GRID[::-1]).reshape(-1, 3)


def distance(shape, truth):
    """Mean millimetres between the same points of two faces."""
    return np.linalg.norm(aligned(shape, truth) - truth, axis=1)[IN_FRAME].mean()


def share_outside(modes, change):
    """How much of a (points, 3) change the modes cannot make, within the frame."""
    basis, target = modes[:, IN_FRAME].reshape(len(modes), -1).T, change[IN_FRAME].ravel()
    residual = target - basis @ np.linalg.lstsq(basis, target)[0]
    return np.linalg.norm(residual) / np.linalg.norm(target)


@pytest.fixture(scope="module")
def builtin():
    return heads.builtin_heads()


@pytest.fixture
def build(run, tmp_path):
    def built(source, *options):
        run("build-heads", source, *options, "-o", tmp_path / "heads.h5")
        return storage.load(tmp_path / "heads.h5", heads.HeadModel)

    return built


@pytest.fixture
def refusal(run, tmp_path):
    def refused(source):
        result = run("build-heads", source, "-o", tmp_path / "heads.h5", status=1)
        assert not (tmp_path / "heads.h5").exists()
        return result.output

    return refused


def write_mesh(path, vertices, triangles=TRIANGLES, colours=None):
    trimesh.Trimesh(vertices, triangles, vertex_colors=colours, process=False).export(path)


def write_basel(path, model, minor_version, turn):
    """Three modes of each kind, with the head turned so that only landmarks can place it."""
    with h5py.File(path, "w") as file:
        colour = model.texture.mean ** (1 / GAMMA)
        slope = colour / model.texture.mean / GAMMA
        for group, mean, modes in [
            ("shape", model.shape.mean @ turn, model.shape.modes[:3] @ turn),
            ("color", colour, model.texture.modes[:3] * slope),
        ]:
            basis = np.array([remeshed(mode).ravel() for mode in modes]).T
            deviations = np.linalg.norm(basis, axis=0)
            file[f"{group}/model/mean"] = remeshed(mean).ravel()
            file[f"{group}/model/pcaBasis"] = basis / deviations if minor_version == 9 else basis
            file[f"{group}/model/pcaVariance"] = deviations**2
            file[f"{group}/representer/points"] = remeshed(mean).T + 7
            file[f"{group}/representer/cells"] = TRIANGLES.T
        if minor_version:
            file["version/majorVersion"], file["version/minorVersion"] = 0, minor_version
        places = model.shape.mean @ turn + 7
        marks = [
            {"id": theirs, "coordinates": places[heads.LANDMARKS[ours]].tolist()}
            for theirs, ours in basel.LANDMARKS.items()
        ]
        file["metadata/landmarks/json"] = np.array([json.dumps(marks).encode()])


@pytest.mark.parametrize(("person", "unit", "winding"), [(1, 0.001, 1), (2, 40, -1)])
def test_a_mesh_without_landmarks_comes_into_correspondence(builtin, person, unit, winding):
    truth = builtin.person(person).shape
    vertices = remeshed(truth @ heads.rotation(heads.pose_of(8, -6, 4))) * unit + 3
    resampling = resample(Mesh(vertices, TRIANGLES[:, ::winding]))
    assert distance(resampling.shape, truth) < 0.6 * distance(builtin.shape.mean, truth)
    placed = resampling.placement(resampling.sample(vertices))
    assert np.linalg.norm(placed - resampling.shape, axis=1)[IN_FRAME].mean() < 0.4


@pytest.mark.parametrize("thing", ["ball", "upside down", "back to front", "z up"])
def test_what_is_not_a_forward_face_is_refused(builtin, thing):
    ball, face = trimesh.creation.icosphere(4), remeshed(builtin.shape.mean)
    mesh = {
        "ball": Mesh(ball.vertices * (1, 1.3, 1.1), ball.faces),
        "upside down": Mesh(face * (-1, -1, 1), TRIANGLES),
        "back to front": Mesh(face * (-1, 1, -1), TRIANGLES),
        "z up": Mesh(face[:, [0, 2, 1]] * (1, -1, 1), TRIANGLES),
    }[thing]
    with pytest.raises(DataError, match="does not look like a face"):
        resample(mesh)


@pytest.mark.parametrize("minor_version", [9, None])
def test_a_basel_model_keeps_its_means_and_modes(build, builtin, tmp_path, minor_version):
    write_basel(tmp_path / "bfm.h5", builtin, minor_version, heads.rotation(heads.pose_of(70, 30)))
    model = build(tmp_path / "bfm.h5")
    assert distance(model.shape.mean, builtin.shape.mean) < 0.5
    assert np.abs(model.texture.mean - builtin.texture.mean)[IN_FRAME].mean() < 0.015
    for ours, source in [(model.shape, builtin.shape), (model.texture, builtin.texture)]:
        spread = np.linalg.norm(ours.modes[:, IN_FRAME])
        assert spread == pytest.approx(np.linalg.norm(source.modes[:3, IN_FRAME]), rel=0.05)
        assert share_outside(ours.modes, source.modes[0]) < 0.1


@pytest.mark.parametrize("suffix", [".obj", ".ply"])
def test_a_folder_of_meshes_in_any_position_spans_its_people(build, builtin, tmp_path, suffix):
    people = [builtin.person(number) for number in range(4)]
    for number, head in enumerate(people):
        moved = remeshed(head.shape @ heads.rotation(heads.pose_of(20 * number))) / 10 + number
        colours = (
            np.uint8(255 * remeshed(head.texture) ** (1 / GAMMA)) if suffix == ".ply" else None
        )
        write_mesh(tmp_path / f"{number}{suffix}", moved, colours=colours)
    (tmp_path / f"._0{suffix}").write_bytes(b"\0\5\26\7")
    model = build(tmp_path)
    assert len(model.shape) == 3
    assert len(model.texture) == (3 if suffix == ".ply" else len(builtin.texture))
    assert share_outside(model.shape.modes, people[3].shape - people[1].shape) < 0.2


def test_ict_facekit_s_identities_are_modes_and_its_expressions_are_left(build, builtin, tmp_path):
    folder = tmp_path / "FaceXModel"
    folder.mkdir()
    mean, modes = builtin.shape.mean, builtin.shape.modes
    meshes = {
        "generic_neutral_mesh": mean,
        "identity000": mean + modes[0],
        "jawOpen": mean + modes[1],
    }
    for name, shape in meshes.items():
        write_mesh(folder / f"{name}.obj", remeshed(shape) / 10)
    (mode,) = build(tmp_path).shape.modes
    assert np.linalg.norm((mode - modes[0])[IN_FRAME]) < 0.15 * np.linalg.norm(modes[0][IN_FRAME])


def test_a_light_stage_with_too_few_lights_is_refused(run, refusal, tmp_path):
    run("render", "--people", 2, "--light", "0,0", "--light", "30,0", "-o", tmp_path / "stage.h5")
    assert "too few lights" in refusal(tmp_path / "stage.h5")


def test_a_rendered_light_stage_gives_back_its_people(run, build, builtin, tmp_path):
    stage = tmp_path / "stage.h5"
    run("render", "--people", 3, "--rig", "yale", "--pose", "P00", "-o", stage)
    model = build(stage)
    first, second = builtin.person(1), builtin.person(2)
    assert share_outside(model.shape.modes, first.shape - second.shape) < 0.1
    albedo = model.texture.mean @ heads.LUMINANCE
    assert np.corrcoef(albedo[IN_FRAME], first.albedo[IN_FRAME])[0, 1] > 0.8
    assert len(build(stage, "--modes", 2).shape) == 2


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (
            lambda path, face: write_mesh(path, face[: 75 * 80], grid_triangles(80, 75)),
            "6,000 vertices against 6,750",
        ),
        (lambda path, face: write_mesh(path, face, grid_triangles(75, 90)), "other triangles"),
        (lambda path, face: write_mesh(path, face * np.nan), "NaN"),
        (lambda path, face: path.write_text("not a mesh"), "not a readable mesh"),
    ],
)
def test_a_mesh_that_does_not_belong_is_named(refusal, builtin, tmp_path, damage, cause):
    face = remeshed(builtin.shape.mean)
    write_mesh(tmp_path / "a.ply", face)
    damage(tmp_path / "b.ply", face)
    message = refusal(tmp_path)
    assert "b.ply" in message
    assert cause in message


def test_sources_without_a_model_are_refused(refusal, builtin, tmp_path):
    assert "no such file" in refusal(tmp_path / "absent")
    write_mesh(tmp_path / "a.ply", remeshed(builtin.shape.mean))
    assert "two or more" in refusal(tmp_path)
    assert "not a folder of meshes" in refusal(tmp_path / "a.ply")
    write_mesh(tmp_path / "b.ply", remeshed(builtin.shape.mean) + 5)
    assert "the same shape" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"modes": np.zeros((2, 9, 3))}, "do not fit"),
        ({"triangles": TRIANGLES + 1}, "vertices that it does not have"),
        ({"landmarks68": np.arange(5)}, "not a packed head model"),
    ],
)
def test_a_damaged_packed_model_is_refused(refusal, builtin, tmp_path, changes, cause):
    face = remeshed(builtin.shape.mean)
    np.savez(
        tmp_path / "m.npz", **{"mean": face, "modes": face[None], "triangles": TRIANGLES} | changes
    )
    assert cause in refusal(tmp_path / "m.npz")


def test_a_damaged_basel_file_is_refused(refusal, builtin, tmp_path):
    path = tmp_path / "bfm.h5"
    write_basel(path, builtin, 9, np.eye(3))
    with h5py.File(path, "r+") as file:
        del file["shape/model/pcaBasis"]
    assert "pcaBasis is missing" in refusal(path)
    with h5py.File(path, "r+") as file:
        file.create_dataset("shape/model/pcaBasis", (10**6, 10**6), np.float32, chunks=True)
    assert "past the limit" in refusal(path)
    path.write_bytes(path.read_bytes()[:5000])
    assert "truncated" in refusal(path)


def test_basel_s_own_random_model_is_read_and_is_no_face(data, refusal):
    path = data / "statismo" / "random-momo.h5"
    assert basel.read_basel(path).colour_variations.shape == (10, 25, 3)
    assert "does not look like a face" in refusal(path)


def test_ict_facekit_gives_one_model_packed_or_as_published(data, build, builtin):
    packed = build(data / "ict-facekit" / "ict_face_eyes_f16.npz")
    published = build(data / "ict-facekit")
    assert (len(packed.shape), len(published.shape)) == (100, 2)
    assert distance(published.shape.mean, packed.shape.mean) < 0.2
    assert share_outside(packed.shape.modes, published.shape.modes[0]) < 0.1
    assert distance(builtin.shape.mean, packed.shape.mean) < 1
    change = packed.person(1).shape - packed.shape.mean
    assert share_outside(builtin.shape.modes, change) < 0.35


def test_the_scanned_head_has_its_features_where_the_template_does(data, builtin):
    head = load_scan(data)
    assert 1 < distance(head.shape, builtin.shape.mean) < 5
    tip = head.shape[heads.LANDMARKS["nose_tip"]]
    assert head.shape[:, 2].max() - tip[2] < 1
    red, green, _ = head.texture.T
    lip = heads.LANDMARKS["mouth"] + 3 * heads.COLUMNS
    assert (red / green)[lip] > np.percentile(red / green, 90)
