package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stopping, waking and the limits of a real box. */
class LifecycleTest extends EndToEnd {
  @Test
  void aStoppedBoxKeepsItsFilesAndWakesOnTheNextCallWithTheConfigStoredMeanwhile() {
    Origin origin = internet.https("api.test");
    Box box = api.box();
    box.run("echo kept >/file; sleep 600 &").output();

    call(box, "stop");
    box.patch(
            """
            {"rules": [{"name": "r", "match_hosts": ["api.test"], "headers": [{"name": "X-Key", "type": "opaque", "value": "real"}]}]}
            """)
        .ok();
    assertThat(box.status()).isEqualTo("stopped");

    assertThat(box.run("cat /file; pgrep sleep; curl https://api.test").output())
        .isEqualTo("kept\nok");
    assertThat(origin.onlyRequest().header("X-Key")).isEqualTo("real");
    assertThat(box.status()).isEqualTo("ready");
  }

  @Test
  void oneThatIsNotPersistentLosesItsFilesAtEachStop() {
    Box box = api.create("{\"persistent\": false}");
    box.run("touch /file").output();

    call(box, "stop");
    assertThat(stack.home().resolve("node/sandboxes/" + box.id())).doesNotExist();

    assertThat(call(box, "start").getString("status")).isEqualTo("ready");
    assertThat(box.run("test -e /file").exitCode()).isOne();
  }

  @Test
  void aBoxFarLargerThanItsNodeStarts() {
    Box box =
        api.create(
            "{\"vcpus\": 4, \"mem_bytes\": 17179869184, \"fs_capacity_bytes\": 137438953472}");

    assertThat(box.run("echo up").output()).isEqualTo("up");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cat /dev/zero >/big",
        "exec 3>/memfd:x; rm /memfd:x; cat /dev/zero >&3",
        "mkdir /big; cd /big; seq 99999 | xargs touch; sleep 600"
      })
  void aBoxOverItsDiskIsStoppedAloneAndCanBeTidied(String fill) {
    Box box = api.create("{\"fs_capacity_bytes\": 33554432}");
    Box neighbour = api.box();
    neighbour.run("sleep 600 &").output();

    Api.Reply reply =
        api.send("POST", box.dataplaneUrl() + "/execute", JsonObject.of("command", fill).encode());

    assertThat(reply.body()).contains("over its fs_capacity_bytes of 32 MiB");
    await().until(() -> box.status().equals("stopped"));
    assertThat(api.get(box.path() + "/status").body()).contains("fs_capacity_bytes");
    assertThat(box.run("rm -rf /big; sleep 1; echo tidy").output()).isEqualTo("tidy");
    assertThat(neighbour.run("pgrep -c sleep").output()).isEqualTo("1");
  }

  @Test
  void spaceCannotBeTakenWithoutWritingIt() {
    Result refusals =
        api.box()
            .python(
                """
                import fcntl, os, struct, subprocess
                print(subprocess.run(['fallocate', '-l', '1G', '/big']).returncode)
                file = os.open('/big', os.O_RDWR | os.O_CREAT)
                try: fcntl.ioctl(file, 0x4030582a, struct.pack('hhqqiI4i', 0, 0, 0, 1 << 30, 0, 0, 0, 0, 0, 0))
                except PermissionError: print('refused')
                os.posix_fallocate(file, 0, 1 << 20); print(os.fstat(file).st_size)
                """);

    assertThat(refusals.output()).isEqualTo("1\nrefused\n1048576");
  }

  @Test
  void aNewSizeTakesEffectInTheRunningBox() {
    assumeRoot("only root's node limits memory and CPU");
    String allocate = "python3 -c 'x = b\"x\" * (200 << 20)'";
    String busyShare =
        "python3 -c 'import time\nend = time.time() + 1\nwhile time.time() < end: pass\nprint(time.process_time())'";
    Box box = api.create("{\"mem_bytes\": 134217728}");
    box.run("sleep 600 &").output();
    assertThat(box.run(allocate).exitCode()).isEqualTo(137);

    api.send("PATCH", box.path(), "{\"mem_bytes\": 536870912}").ok();
    box.run(allocate).output();
    api.send("PATCH", box.path(), "{\"cpu_millicores\": 200}").ok();

    assertThat(Double.parseDouble(box.run(busyShare).output())).isLessThan(0.4);
    assertThat(box.run("pgrep -c sleep").output()).isEqualTo("1");
  }

  @Test
  void whatDrainsABackgroundJobsOutputCountsAgainstItsBox() {
    assumeRoot("only root's node has cgroups");
    Box box = api.box();

    box.run("yes &").output();

    String drainers =
        Host.run("pgrep", "-x", "-P", Long.toString(stack.pid("proxy-node")), "cat").output();
    assertThat(drainers.lines())
        .isNotEmpty()
        .allMatch(pid -> Host.read(Path.of("/proc", pid, "cgroup")).contains(box.id()));
  }

  @Test
  @Tag("full")
  void anIdleBoxStopsAndIsThenDeletedWhileOneWithACommandRunsOn() {
    String ttls = "{\"idle_ttl_seconds\": 60, \"delete_after_stop_seconds\": 60}";
    Box idle = api.create(ttls);
    Box busy = api.create(ttls);
    CommandSocket.execute(busy, "sleep 600", "timeout_seconds", 0).next();

    await().atMost(Duration.ofMinutes(2)).until(() -> idle.status().equals("stopped"));
    await().atMost(Duration.ofMinutes(2)).until(() -> api.get(idle.path()).status() == 404);

    assertThat(busy.status()).isEqualTo("ready");
  }

  private static JsonObject call(Box box, String verb) {
    Api.Reply reply = api.send("POST", box.path() + "/" + verb, "{}").ok();
    return reply.body().isEmpty() ? JsonObject.of() : reply.json();
  }
}
