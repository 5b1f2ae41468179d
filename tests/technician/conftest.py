import pytest

from tests.mosquitto import Mosquitto
from tests.technician.installation import Installation


@pytest.fixture
def site(tmp_path, tmp_path_factory, capsys):
    with Mosquitto(tmp_path_factory.mktemp("broker"), upgrade_outgoing_qos="true") as broker:
        yield Installation(broker, tmp_path, capsys)
