package dev.postern.node.proxy.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.policy.Destination;
import dev.postern.policy.Policy;
import dev.postern.proto.EgressPage;
import dev.postern.proto.EgressQuery;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.util.concurrent.DefaultEventExecutor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final EgressLog log = new EgressLog(meters);
  private final DefaultEventExecutor loop = new DefaultEventExecutor();

  @TempDir Path dir;

  @AfterEach
  void stop() {
    loop.shutdownGracefully(0, 0, SECONDS);
  }

  @Test
  void aStalledDiskHoldsNothingUpAndWhatIsDroppedIsCounted() throws IOException {
    Journal journal = open();
    var disk = new Semaphore(0);
    log.write(disk::acquireUninterruptibly);

    add(journal, 20_000, "/");
    disk.release();
    log.awaitWrites();
    journal.close();

    EgressPage page = list(20_000);
    assertThat(page.getDropped())
        .isBetween(10_000L, 19_000L)
        .isEqualTo(20_000 - page.getEventsCount());
    assertThat(meters.counter("postern.egress.dropped").count())
        .isEqualTo((double) page.getDropped());
  }

  @Test
  void theFilesStayUnderTheirCapAndKeepTheNewest() throws IOException {
    Journal journal = open();
    for (int round = 0; round < 20; round++) {
      add(journal, 1_000, "/" + "x".repeat(5_000));
      journal.settle();
    }

    EgressPage page = list(20_000);
    assertThat(page.getEventsList().getLast().getId()).isEqualTo(20_000);
    assertThat(page.getEventsCount() + page.getDropped()).isEqualTo(20_000);
    assertThat(page.getSerializedSize()).isBetween(Segments.MAX_BYTES, 3 * Segments.MAX_BYTES);
  }

  @Test
  void aRecordThatACrashCutAtAnyByteIsWrittenOver() throws IOException {
    Journal first = open();
    add(first, 1, "/kept");
    first.close();
    Path file = dir.resolve("egress/1");
    byte[] whole = Files.readAllBytes(file);

    for (int cut = 0; cut < whole.length; cut++) {
      for (byte[] rest : List.of(Arrays.copyOf(whole, cut), new byte[cut])) {
        Files.write(Files.write(file, whole), rest, APPEND);
        Journal next = open();
        add(next, 1, "/next");
        next.close();

        assertThat(list(10).getEventsList())
            .map(event -> event.getId() + event.getPath())
            .containsExactly("1/kept", "2/next");
      }
    }
  }

  @Test
  void whatWasReachedIsKeptUpToALimit() throws IOException {
    for (int round = 0; round < 2; round++) {
      Journal journal = open();
      int first = round * 1_500;
      loop.execute(
          () -> IntStream.range(first, first + 1_500).forEach(i -> journal.reached(i + ".test")));
      journal.close();
      assertThat(new History(dir).suggest().getTruncated()).isEqualTo(round == 1);
    }

    assertThat(new History(dir).suggest().getAllowListList())
        .hasSize(2_000)
        .contains("0.test", "1999.test");
  }

  @Test
  void aByteThatTheDiskDamagedSpoilsOnlyItsOwnEntry() throws IOException {
    Journal first = open();
    add(first, 2, "/");
    first.close();
    Path events = dir.resolve("egress/1");
    Files.writeString(
        events,
        Files.readString(events, ISO_8859_1).replaceFirst("a\\.test", "a!test"),
        ISO_8859_1);
    Files.writeString(dir.resolve("egress/reached"), "\na\u00fftest;\nb.test;", ISO_8859_1);

    open().close();

    var query = EgressQuery.newBuilder().setHosts("a.test").setLimit(9).build();
    assertThat(new History(dir).list(query).getEventsList())
        .map(event -> event.getId())
        .containsExactly(2L);
    assertThat(new History(dir).suggest().getAllowListList()).containsExactly("b.test");
  }

  private Journal open() throws IOException {
    return log.open(UUID.randomUUID(), dir, loop);
  }

  private void add(Journal journal, int count, String path) {
    Runnable adding =
        () -> {
          for (int i = 0; i < count; i++) {
            journal.add(
                new Event(Destination.parse("a.test", 443))
                    .ofRequest("GET", path)
                    .allowed(Policy.closed(), ""));
          }
        };
    loop.submit(adding).syncUninterruptibly();
  }

  private EgressPage list(int limit) throws IOException {
    return new History(dir).list(EgressQuery.newBuilder().setLimit(limit).build());
  }
}
