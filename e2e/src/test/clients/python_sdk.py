"""Python's langsmith. With WEBSOCKETS=false, it finds that optional package missing."""

import os
import sys
import unittest

WEBSOCKETS = os.environ["WEBSOCKETS"] == "true"
if not WEBSOCKETS:
    sys.modules["websockets"] = None

from langsmith import sandbox as sdk


class PythonSdk(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.client = cls.enterClassContext(sdk.SandboxClient())
        cls.box = cls.enterClassContext(cls.client.sandbox("system/default"))

    def test_a_box_is_created_renamed_and_deleted(self):
        box = self.client.create_sandbox("system/default", name="first")
        self.client.update_sandbox("first", new_name="second")
        self.assertEqual(self.client.get_sandbox("second").id, box.id)
        self.assertIn("second", [each.name for each in self.client.list_sandboxes()])
        self.client.delete_sandbox("second")
        self.assertRaises(sdk.ResourceNotFoundError, self.client.get_sandbox, "second")

    def test_a_command_runs(self):
        result = self.box.run("echo $A $PWD; echo err >&2; exit 3", env={"A": "é"}, cwd="/tmp")
        self.assertEqual((result.stdout, result.stderr, result.exit_code), ("é /tmp\n", "err\n", 3))

    def test_output_that_grows_in_json_fits_the_clients_frames(self):
        chunks = []
        callbacks = {"on_stdout": chunks.append} if WEBSOCKETS else {}
        self.assertTrue(self.box.run("head -c 2M /dev/zero", **callbacks).stdout == "\0" * 2**21)
        self.assertEqual(bool(chunks), WEBSOCKETS)

    def test_a_time_out_shows_which_transport_a_plain_run_took(self):
        if WEBSOCKETS:
            self.assertRaises(sdk.CommandTimeoutError, self.box.run, "sleep 1000", timeout=1)
        else:
            self.assertEqual(self.box.run("sleep 1000", timeout=1).exit_code, 124)

    def test_a_file_is_written_and_read(self):
        path, content = "/new folder/a+b é.bin", os.urandom(1 << 20)
        self.box.write(path, content)
        self.assertEqual(self.box.run(f"wc -c <'{path}'").stdout, f"{len(content)}\n")
        self.assertEqual(self.box.read(path), content)

    def test_failures_arrive_as_the_sdks_own_errors(self):
        self.assertRaises(sdk.ResourceNotFoundError, self.box.read, "/none")
        self.assertRaisesRegex(sdk.SandboxOperationError, "is a directory", self.box.read, "/tmp")
        self.assertRaises(sdk.ValidationError, self.client.create_sandbox, "system/default", name="a/b")
        self.assertRaisesRegex(sdk.SandboxClientError, "unknown-one", self.client.create_sandbox, "unknown-one")
        with sdk.SandboxClient(api_key="wrong") as stranger:
            self.assertRaises(sdk.SandboxAuthenticationError, stranger.list_sandboxes)

    def test_tunnels_templates_and_pools_are_refused(self):
        if WEBSOCKETS:
            self.assertRaisesRegex(Exception, "HTTP 501", self.box.tunnel, 8000)
        self.assertRaisesRegex(sdk.SandboxClientError, "(?i)templates.* not ", self.client.create_template, "a", "python:3")
        self.assertRaisesRegex(sdk.SandboxClientError, "(?i)pools.* not ", self.client.list_pools)


unittest.main()
