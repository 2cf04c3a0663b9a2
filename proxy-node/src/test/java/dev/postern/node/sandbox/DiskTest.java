package dev.postern.node.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.node.sandbox.linux.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskTest {
  private static final long MIB = 1 << 20;
  private static final Instant NOW = Instant.EPOCH;

  @TempDir Path dir;
  private long used;
  private long written;

  @Test
  void itIsMeasuredWhenTheVolumeHasGrownByItsRoomAndOtherwiseSeldom() throws IOException {
    Disk disk = start();
    assertThat(disk.isDue(0, false, NOW)).isTrue();
    assertThat(check(disk, 40, false)).isEmpty();

    assertThat(disk.isDue(60 * MIB, false, NOW.plusSeconds(60))).isFalse();
    assertThat(disk.isDue(61 * MIB, false, NOW)).isTrue();
    assertThat(disk.isDue(0, false, NOW.plusSeconds(301))).isTrue();
  }

  @Test
  void oneThatIsOverItsCapacityStopsAndMayStartAgainToTidyUp() throws IOException {
    assertThat(check(start(), 150, false).orElseThrow()).contains("150 MiB", "of 100 MiB");

    Disk again = start();
    assertThat(check(again, 155, false)).isEmpty();
    assertThat(check(again, 10, false)).isEmpty();
    assertThat(check(again, 101, false)).isPresent();
  }

  @Test
  void whatItWroteWhileBeingStoppedDoesNotKeepItFromTidyingUp() throws IOException {
    Disk disk = start();
    assertThat(check(disk, 150, false)).isPresent();
    disk.onStopped(() -> 400 * MIB);

    assertThat(check(start(), 410, false)).isEmpty();
    assertThat(check(start(), 420, false)).isPresent();
  }

  @Test
  void onANearlyFullVolumeOnlyOneThatGoesOnWritingStops() throws IOException {
    Disk disk = start();
    check(disk, 0, false);
    assertThat(disk.isDue(0, true, NOW)).isTrue();

    assertThat(check(disk, 20, true)).isEmpty();
    assertThat(check(disk, 80, true)).isEmpty();
    assertThat(check(disk, 90, true).orElseThrow()).contains("nearly full");
    assertThat(check(disk, 90, false)).isEmpty();
  }

  @Test
  void linksShareTheirBlocksHolesAreFreeAndEmptyFilesAreNot() throws IOException {
    Programs.run(
        "making files",
        List.of(
            "bash",
            "-ec",
            "cd \"$0\"; head -c 1M /dev/urandom >a; ln a b; truncate -s 1G c; touch e{1..256}",
            dir.toString()),
        "");

    assertThat(DiskUsage.ofTree(dir)).isBetween(2 * MIB, 2 * MIB + 65_536);
  }

  @Test
  void onANearlyFullVolumeWritesThatTheMeterMissesCountToo() throws IOException {
    Disk disk = start();
    written = 900 * MIB;
    assertThat(check(disk, 1, true)).isEmpty();

    written += 300 * MIB;
    assertThat(check(disk, 1, true)).isPresent();
  }

  @Test
  void oneThatKeepsGrowingIsNotStartedAFourthTimeUntilItHasRoom() throws IOException {
    var overfull = new Overfull(dir.resolve("overfull"));
    for (int size = 200; size <= 400; size += 100) {
      overfull.checkMayStart(100 * MIB, false);
      assertThat(check(start(), size, false)).isPresent();
    }

    assertThatThrownBy(() -> overfull.checkMayStart(100 * MIB, false))
        .hasMessageContaining("raise its fs_capacity_bytes");
    assertThatThrownBy(() -> overfull.checkMayStart(500 * MIB, true))
        .hasMessageContaining("nearly full");
    overfull.checkMayStart(500 * MIB, false);
  }

  private Disk start() throws IOException {
    var disk = new Disk(() -> used, () -> written, new Overfull(dir.resolve("overfull")));
    disk.limitTo(100 * MIB);
    return disk;
  }

  private Optional<String> check(Disk disk, long mebibytes, boolean scarce) throws IOException {
    used = mebibytes * MIB;
    return disk.check(0, scarce, NOW);
  }
}
