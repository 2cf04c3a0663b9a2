"""Open SWE's calls, in its order. This langsmith is older than Open SWE's, so httpx sends what it lacks."""

import asyncio
import base64
import os
import unittest

import httpx
from langsmith import sandbox as sdk

GIB = 2**30
SIZES = {
    "vcpus": 4,
    "mem_bytes": 16 * GIB,
    "fs_capacity_bytes": 128 * GIB,
    "idle_ttl_seconds": 7200,
    "delete_after_stop_seconds": 2592000,
}
http = httpx.Client(
    base_url=os.environ["LANGSMITH_ENDPOINT"] + "/v2/sandboxes",
    headers={"x-api-key": os.environ["LANGSMITH_API_KEY"]},
    timeout=10,
)


def call(method, path, body=None, **options):
    response = http.request(method, path, json=body, **options)
    assert response.is_success, response.text
    return response.json() if response.content else None


def patch_token(name, token):
    def rule(name, hosts, value):
        return {"name": name, "match_hosts": hosts, "headers": [{"name": "Authorization", "type": "opaque", "value": value}]}

    basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    rules = [
        rule("github-api", ["api.github.com"], f"Bearer {token}") | {"env_vars": {"GH_TOKEN": "proxy-injected"}},
        rule("github", ["github.com", "*.github.com"], f"Basic {basic}"),
    ]
    call("PATCH", f"/boxes/{name}", {"proxy_config": {"rules": rules}})


class OpenSwe(unittest.IsolatedAsyncioTestCase):
    async def sh(self, command):
        # With wait=False the SDK can't fall back to plain HTTP.
        result = await (await self.box.run(command, timeout=1800, wait=False)).result
        self.assertEqual(result.exit_code, 0, result.stderr)
        return result.stdout.strip()

    async def test_a_thread_from_its_snapshot_to_its_terminal(self):
        snapshot = call("POST", "/snapshots", {"name": "open-swe", "docker_image": os.environ["IMAGE"], "fs_capacity_bytes": 32 * GIB})
        while snapshot["status"] == "building":
            await asyncio.sleep(0.2)
            snapshot = call("GET", f"/snapshots/{snapshot['id']}")
        self.assertEqual(snapshot["status"], "ready", snapshot)

        created = call("POST", "/boxes", {"snapshot_id": snapshot["id"], "wait_for_ready": True, "timeout": 180} | SIZES, timeout=210)
        self.assertEqual(created | SIZES, created)
        client = await self.enterAsyncContext(sdk.AsyncSandboxClient())
        self.box = await client.get_sandbox(created["name"])

        await self.first_run()
        await self.later_run()
        await self.time_out_and_kill()
        await self.background_job()
        await self.terminal()

    async def first_run(self):
        patch_token(self.box.name, os.environ["FIRST_TOKEN"])
        await self.sh("git config --global user.name open-swe && git config --global user.email swe@example.com")
        await self.sh('test -w "$(pwd)" && mkdir -p /workspace && test -w /workspace')
        self.assertEqual(await self.sh("echo $GH_TOKEN"), "proxy-injected")
        await self.sh(f"cd /workspace && {os.environ['GH']} repo clone langchain-ai/langchain")

    async def later_run(self):
        """The box has gone idle meanwhile, and the token has been replaced."""
        call("POST", f"/boxes/{self.box.name}/stop")
        self.assertEqual(call("GET", f"/boxes/{self.box.name}")["status"], "stopped")
        patch_token(self.box.name, os.environ["SECOND_TOKEN"])
        await self.sh("cd /workspace/langchain && git fetch && git commit --allow-empty -m Mend")
        patch_token(self.box.name, os.environ["THIRD_TOKEN"])
        await self.sh("cd /workspace/langchain && git push origin HEAD:main")

    async def time_out_and_kill(self):
        with self.assertRaises(sdk.CommandTimeoutError):
            await self.box.run("sleep 1000", timeout=1)
        stuck = await self.box.run("sleep 1000", timeout=1800, wait=False)
        await stuck.kill()
        await self.wait_for_end(stuck.pid)

    async def background_job(self):
        await self.sh("mkfifo /tmp/ask /tmp/answer; setsid sh -c 'cat /tmp/ask >/tmp/answer' >/dev/null 2>&1 &")
        self.assertEqual(await self.sh("timeout 20 sh -c 'echo alive >/tmp/ask & cat /tmp/answer'"), "alive")

    async def terminal(self):
        shell = await self.box.run(
            "exec bash -l", pty=True, cwd="/workspace/langchain", timeout=0, idle_timeout=-1, kill_on_disconnect=True, wait=False
        )
        await self.sh(f"stty cols 132 rows 43 </proc/{shell.pid}/fd/0")
        await shell.send_input("echo $PWD $(stty size)\n")
        screen = ""
        async with asyncio.timeout(20):
            async for chunk in shell:
                screen += chunk.data
                if "/workspace/langchain 43 132" in screen:
                    break
        self.assertIn("/workspace/langchain 43 132", screen)
        await shell._stream.aclose()  # The SDK has no public way to hang up.
        await self.wait_for_end(shell.pid)

    async def wait_for_end(self, pid):
        await self.sh(f"timeout 20 tail --pid={pid} -s 0.05 -f /dev/null")


unittest.main()
