"""Tries a real server with the tools that owners use: two Python clients, gamedig and promtool. They are all on PATH."""

import json
import os
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

import a2s
from rcon.exceptions import WrongPassword
from rcon.source import Client

HOST = "127.0.0.1"
BOTS = 3


def output(*command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120, check=True).stdout


class OwnersTools(unittest.TestCase):
    @classmethod
    def start(cls, *arguments, **options):
        process = cls.enterClassContext(subprocess.Popen(["bandolier", *arguments], text=True, **options))
        cls.addClassCleanup(process.kill)
        return process

    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (folder / "server.toml").write_text('name = "Île \\"one\\""\nmax_players = 40\n', encoding="utf-8")
        flags = "--config server.toml --listen 127.0.0.1:0 --rcon 0 --query 0 --metrics 0 --log-json".split()
        environment = {**os.environ, "BANDOLIER_RCON_PASSWORD": "open sesame", "RUST_LOG": "bandolier=info"}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        server = cls.start("serve", *flags, cwd=folder, env=environment, **pipes)
        cls.address = server.stdout.readline().split()[-1]
        cls.start("bots", cls.address, "--count", str(BOTS), "--seconds", "300", stdout=subprocess.DEVNULL)

        cls.ports, joined = {}, 0
        while joined < BOTS:
            message = json.loads(server.stderr.readline())["message"]
            joined += message.endswith(" joined")
            what, found, port = message.partition(f" on {HOST}:")
            if found:
                cls.ports[what] = int(port)
        while a2s.info((HOST, cls.ports["queries"])).player_count < BOTS:
            time.sleep(0.1)

    def test_rcon(self):
        with Client(HOST, self.ports["RCON"], passwd="open sesame", timeout=60) as client:
            self.assertTrue(client.run("list").startswith(f"{BOTS} online\n"))
            self.assertEqual(client.run("say", "hello"), f"said to {BOTS} online")
            self.assertIn("whitelist", client.run("help"))
        with Client(HOST, self.ports["RCON"], timeout=60) as client, self.assertRaises(WrongPassword):
            client.login("guess")

    def test_a2s(self):
        address = (HOST, self.ports["queries"])
        info = a2s.info(address)
        self.assertEqual((info.server_name, info.max_players, info.password_protected), ('Île "one"', 40, False))
        self.assertEqual(f"{HOST}:{info.port}", self.address)
        self.assertEqual(len({player.name for player in a2s.players(address)}), BOTS)
        self.assertEqual(a2s.rules(address)["players"], str(BOTS))

    def test_gamedig(self):
        state = json.loads(output("gamedig", "--type", "protocol-valve", "--givenPortOnly", f"{HOST}:{self.ports['queries']}"))
        self.assertEqual((state["name"], state["numplayers"], len(state["players"])), ('Île "one"', BOTS, BOTS))

    def test_promtool(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page, health = (direct.open(f"http://{HOST}:{self.ports['metrics']}/{path}").read() for path in ("metrics", "healthz"))
        output("promtool", "check", "metrics", text=page.decode())
        self.assertIn(f"\nbandolier_players_online {BOTS}\n", page.decode())
        self.assertEqual(health, b"ok\n")


unittest.main()
