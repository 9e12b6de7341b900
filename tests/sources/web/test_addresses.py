import pytest

from samestory.sources.web.addresses import is_private

PRIVATE = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
:: ::1 fe80::1%eth0 fd00::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_in_every_spelling(address):
    assert is_private(address)


@pytest.mark.parametrize("address", ["11.2.3.4", "2a00::1", "::ffff:11.2.3.4", "64:ff9b::b02:304"])
def test_public_addresses(address):
    assert not is_private(address)
