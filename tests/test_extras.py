import json

import pytest

from samestory.extras import install_command

GIT = {"url": "https://git.example/s", "vcs_info": {"vcs": "git", "commit_id": "c7e"}}


@pytest.mark.parametrize(
    ("origin", "arguments"),
    [
        (None, '"samestory[ray]"'),
        (GIT, '"samestory[ray] @ git+https://git.example/s@c7e"'),
        (GIT | {"url": "file:///s"}, '"samestory[ray] @ git+file://localhost/s@c7e"'),
        ({"url": "file:///a/s.whl", "archive_info": {}}, '"samestory[ray] @ file:///a/s.whl"'),
        ({"url": "file:///my%20clone", "dir_info": {"editable": True}}, '-e "/my clone[ray]"'),
    ],
)
def test_an_extra_is_installed_from_where_the_package_came(origin, arguments):
    command = install_command("ray", origin and json.dumps(origin))
    assert command.replace("\\", "/") == f"pip install {arguments}"
