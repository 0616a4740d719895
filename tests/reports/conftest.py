import pytest

LIGHTS = ("A+000E+00", "A+025E+00", "A-035E+15", "A+000E+45", "A-060E-20", "A+070E+00")


@pytest.fixture(scope="session")
def rig(run, tmp_path_factory):
    """Four rendered people in two of Yale's poses, under six of its lights."""
    path = tmp_path_factory.mktemp("rig") / "faces.h5"
    lights = [word for light in LIGHTS for word in ("--light", light)]
    poses = "--pose", "P00", "--pose", "P07"
    run("render", "--people", 4, "--rig", "yale", *poses, *lights, "--size", "35x40", "-o", path)
    return path


@pytest.fixture(scope="session")
def chain(run, rig, tmp_path_factory):
    """yale-poses on those people, laid out as the Makefile does it."""
    folder = tmp_path_factory.mktemp("out") / "yale-poses"
    folder.mkdir()
    train, test = folder / "train.h5", folder / "test.h5"
    run("split", rig, "--protocol", "yale-poses", "--train", train, "--test", test)
    for method, command in {
        "eigenfaces": ("learn-baseline", "--method", "eigenfaces"),
        "linear": ("learn-baseline", "--method", "linear"),
        "warped": ("learn-warped", "--published", "--bases", 3),
    }.items():
        (folder / method).mkdir()
        run(*command, train, "-o", folder / method / "gallery.h5")
        run("recognize", folder / method / "gallery.h5", test, "-o", folder / method / "scores.h5")
    return folder
