"""Temporal's standard settings, against the real server behind a proxy that demands mutual TLS."""

import asyncio
import ssl
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.bay import step

pytestmark = pytest.mark.slow

# HTTP/2 sends headers in a fixed Huffman code, in which these two letters have eight bits each (RFC 7541).
API_KEY = "XZZXZXXXZZXZXZZZ"
API_KEY_BITS = "".join({"X": "11111100", "Z": "11111101"}[letter] for letter in API_KEY)


def self_signed(folder, name):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, files = serialization.Encoding.PEM, (folder / f"{name}.pem", folder / f"{name}.key")
    files[0].write_bytes(certificate.public_bytes(pem))
    files[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    return tuple(map(str, files))


@pytest.fixture
async def secured(temporal_server, tmp_path):
    """The variables that lead through the proxy, and what each connection sent."""
    server, client, connections = self_signed(tmp_path, "temporal.test"), self_signed(tmp_path, "client.test"), []
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client[0])
    context.load_cert_chain(*server)
    context.verify_mode = ssl.CERT_REQUIRED
    context.set_alpn_protocols(["h2"])

    async def pump(reader, writer, seen):
        with closing(writer), suppress(OSError):
            while data := await reader.read(65536):
                seen += data
                writer.write(data)

    async def forward(reader, writer):
        behind = await asyncio.open_connection(*temporal_server.address.split(":"))
        connections.append(sent := bytearray())
        await asyncio.gather(pump(reader, behind[1], sent), pump(behind[0], writer, bytearray()))

    with closing(await asyncio.start_server(forward, "127.0.0.1", 0, ssl=context)) as proxy:
        variables = {
            "TEMPORAL_ADDRESS": f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}",
            "TEMPORAL_API_KEY": API_KEY,
            "TEMPORAL_TLS_SERVER_NAME": "temporal.test",
            "TEMPORAL_TLS_SERVER_CA_CERT_PATH": server[0],
            "TEMPORAL_TLS_CLIENT_CERT_PATH": client[0],
            "TEMPORAL_TLS_CLIENT_KEY_PATH": client[1],
        }
        yield variables, connections


async def test_the_worker_and_commands_connect_with_mutual_tls_and_send_the_api_key(open_bay, secured):
    bay, (variables, connections) = await open_bay(worker=False), secured
    await bay.worker_process(**variables)
    await bay.edit(step("ingest", src=bay.footage(seconds=1)))

    assert (await bay.cli("undo", "p", **variables)).code == 0

    keyed = [API_KEY_BITS in "".join(f"{byte:08b}" for byte in sent) for sent in connections]
    assert len(keyed) >= 2
    assert all(keyed)


@pytest.mark.parametrize("wrong", ["TEMPORAL_TLS_SERVER_NAME", "TEMPORAL_TLS_CLIENT_KEY_PATH"])
async def test_a_wrong_tls_setting_is_refused_and_nothing_is_sent(open_bay, secured, wrong):
    bay, (variables, connections) = await open_bay(worker=False), secured
    ran = await bay.cli("doctor", "--only", "server", **variables | {wrong: "other.test"})
    assert (ran.code, "TEMPORAL_" in ran.out, API_KEY in ran.out, connections) == (1, True, False, [])
