package dev.postern.node.proxy.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import dev.postern.proto.EgressEvent;
import dev.postern.proto.EgressQuery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A sandbox's log, as a crash or a bad disk left it: its reached hosts | a file of events. */
public final class EgressFuzzer {
  private EgressFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    List<String> fields = Fuzz.fields(input, 2);
    Path state = Fuzz.folder();
    Path dir = Files.createDirectory(EgressLog.folder(state));
    Files.write(dir.resolve("reached"), Fuzz.bytes(fields.get(0)));
    Files.write(dir.resolve("1"), Fuzz.bytes(fields.get(1)));

    var expected = new ArrayList<>(new Tail(dir).read());
    var segments = new Segments(dir);
    var event = EgressEvent.newBuilder().setId(segments.takeIds(1)).setHost("new.test").build();
    segments.append(List.of(event));
    expected.add(event);
    new Reached(dir).append("new.test");

    var history = new History(state);
    var query =
        EgressQuery.newBuilder().setHosts("new.test").setNewestFirst(true).setLimit(1).build();
    assertThat(new Tail(dir).read()).isEqualTo(expected);
    assertThat(history.list(query).getEventsList()).containsExactly(event);
    assertThat(history.suggest().getAllowListList()).contains("new.test");
  }
}
