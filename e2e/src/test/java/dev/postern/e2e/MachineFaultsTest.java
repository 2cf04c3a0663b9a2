package dev.postern.e2e;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A whole stack on a small disk of its own, which fills up or loses its power. */
@Tag("full")
class MachineFaultsTest extends EndToEnd {
  /** EXT4_IOC_SHUTDOWN, with no flush of the journal: what is not on the disk now never will be. */
  private static final String CUT_POWER =
      """
      perl -e 'open(DISK, "<", $ARGV[0]) && ioctl(DISK, 0x8004587D, my $how = pack("L", 2)) or die $!' "$0"
      """;

  @RegisterExtension final Servers servers = new Servers(world);

  private final Stack own = world.newStack(Stack.CHECKOUT, Map.of());
  private Set<ProcessHandle> strangers;
  private Box running;

  @BeforeEach
  void startAStackOnADiskOfItsOwn() {
    assumeRoot("only root mounts a disk");
    var registry = new ImageRegistry(world, servers);
    strangers = ProcessHandle.allProcesses().collect(toSet());
    shell(
        "truncate -s 1500M \"$0.img\" && mkfs.ext4 -q -m 0 \"$0.img\" && mkdir \"$0\" && mount -o loop \"$0.img\" \"$0\"");
    own.up();
    Belongings.store(own.api(), internet, registry);
    running = own.api().boxes().getLast();
  }

  @AfterEach
  void removeIt() {
    if (running != null) {
      own.down();
      shell("umount --lazy \"$0\" && rm \"$0.img\"");
    }
  }

  @Test
  void afterAPowerLossAllThatWasAcknowledgedIsThere() {
    Api api = own.api();
    running.run("sync /work").output(); // A box's own writes are as safe as on any machine.
    assertThat(api.send("POST", Api.BOXES + "/stopped/snapshot", "{\"name\": \"last\"}").body())
        .contains("\"ready\"");
    Box last = api.create("{\"snapshot_name\": \"last\"}");
    api.putSecret("LAST", newSecret());

    shell(CUT_POWER);
    // This JVM sees only its own processes, so the rest are that stack's.
    List<ProcessHandle> all =
        ProcessHandle.allProcesses()
            .filter(each ->
                !strangers.contains(each)
                    && each.parent().orElse(each).pid() != stack.pid("postgres"))
            .toList();
    all.forEach(ProcessHandle::destroyForcibly);
    all.forEach(process -> process.onExit().join());
    shell("umount \"$0\" && mount -o loop \"$0.img\" \"$0\"");
    own.up();

    assertThat(last.download("/own")).isEqualTo("its own");
    assertThat(last.download("/etc/resolv.conf")).contains("nameserver");
    assertThat(api.get(Api.SECRETS).body()).contains("LAST");
    last.delete();
    Belongings.assertKept(api, internet);
  }

  @Test
  void aFullDiskIsNamedAndDamagesNothing() {
    Api api = own.api();
    var witness = new Witness(api, internet);
    Box busy = witness.box("busy");
    Traffic traffic = Traffic.from(busy);
    witness.awaitMoreRequests();

    shell(
        "cd \"$0\"; fallocate -l $(($(df --output=avail -B1 . | tail -1) - 4000000)) filler; cat /dev/zero >>filler; sync -f .; cat /dev/zero >>filler; true");

    assertThat(
            api.send("POST", running.dataplaneUrl() + "/execute", "{\"command\": \"seq 99999\"}")
                .body())
        .contains("disk is full");
    assertThat(running.upload("/work/file", "x".repeat(99_999)).body())
        .containsAnyOf("space", "full");
    assertThat(api.send("POST", running.path() + "/snapshot", "{\"name\": \"none\"}").body())
        .containsPattern("disk is (nearly )?full");
    String hosts =
        Stream.generate(() -> "\"" + UUID.randomUUID() + ".test\"")
            .limit(20_000)
            .collect(joining(","));
    assertThat(running.patch("{\"no_proxy\": [" + hosts + "]}").body())
        .contains("the database's disk is full");
    witness.awaitMoreRequests();

    shell("rm \"$0/filler\"");
    own.up();
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> !own.operator().get("/api/v1/operator/nodes").ok().body().contains("storage"));
    traffic.assertUnharmed();
    busy.delete();
    Belongings.assertKept(api, internet);
  }

  /** The stack's home is {@code $0}. */
  private void shell(String script) {
    Host.run("bash", "-c", script, own.home().toString()).output();
  }
}
