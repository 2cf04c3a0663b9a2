package dev.postern.node.file;

import static dev.postern.node.file.Guest.paths;
import static dev.postern.node.sandbox.Outcome.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.TestNode;
import dev.postern.proto.SearchMatch;
import dev.postern.proto.SearchReply;
import dev.postern.proto.SearchRequest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SearchTest {
  @RegisterExtension final TestNode node = new TestNode();
  private Sandbox box;
  private Guest root;

  @BeforeEach
  void start() throws IOException {
    box = node.start();
    root = new Guest(box, "");
  }

  @Test
  void globListsLinksAndMountsAndEntersNeither() {
    run(
        box,
        "mkdir -p /w/a; cd /w; echo four >a/b.py; touch .env; ln -s / top; ln -s gone lost; mkfifo pipe");

    assertThat(root.glob("/w", "**").getMatchesList())
        .extracting(SearchMatch::getPath, match -> match.getFacts().getIsDir())
        .containsExactly(
            tuple("/w/.env", false),
            tuple("/w/a", true),
            tuple("/w/a/b.py", false),
            tuple("/w/lost", false),
            tuple("/w/pipe", false),
            tuple("/w/top", true));
    assertThat(root.glob("/w/top/w", "*/*.py").getMatches(0).getFacts().getSize()).isEqualTo(5);
    assertThat(paths(root.glob("/w", "*/"))).containsExactly("/w/a", "/w/top");
    assertThat(paths(root.glob("/", "{proc,dev/*,proc/*}"))).containsExactly("/proc");
    assertThatThrownBy(() -> root.glob("/w/pipe", "*")).hasMessageContaining("not a directory");
    assertThatThrownBy(() -> root.glob("/w/lost", "*")).hasMessageStartingWith("NOT_FOUND");
  }

  @Test
  void grepReadsTextWhateverItsNameOrLineEnds() {
    run(
        box,
        """
        mkdir -p /w/$'\\xff'; cd /w; printf 'no\\r\\na.* \\xfe\\r\\n' >$'\\xff/\\xfe.py'; printf 'abc\\n\\na.*' >b.txt
        printf 'a.*\\n\\0' >binary; truncate -s 1T sparse; mkfifo pipe; ln -s b.txt link
        { head -c 50M /dev/zero | tr '\\0' x; echo 'a.*'; } >long\
        """);

    assertThat(root.grep("/w", "a.*", "").getMatchesList())
        .extracting(SearchMatch::getPath, SearchMatch::getLine, SearchMatch::getText)
        .containsExactly(
            tuple("/w/b.txt", 3L, "a.*"),
            tuple("/w/long", 1L, "x".repeat(Lines.MAX_LINE_BYTES)),
            tuple("/w/�/�.py", 2L, "a.* �"));
    assertThat(paths(root.grep("/w", "a.*", "*.py"))).containsExactly("/w/�/�.py");
    assertThat(paths(root.grep("/w", "a.*", "./*.{py,txt}"))).containsExactly("/w/b.txt");
    assertThat(paths(root.grep("/w/link", "abc", ""))).containsExactly("/w/link");
  }

  @Test
  void eachLimitSaysThatTheAnswerIsPartial() {
    run(
        box,
        """
        mkdir /many /wide; cd /many; seq -w 12000 | xargs touch; yes $(printf %%02000d) | head -5000 >/wide/file
        mkdir -p /deep/$(printf 'd/%%.0s' {1..%d})\
        """
            .formatted(Search.MAX_DEPTH + 1));
    var all = SearchRequest.newBuilder().setGlob("*").build();

    SearchReply many = root.glob("/many", "*");
    SearchReply wide = root.grep("/wide", "0", "");
    SearchReply deep = root.glob("/deep", "**");
    SearchReply late = root.at("/many", visit -> new Search(visit, all, () -> true).glob());

    assertThat(List.of(many, wide, deep, late))
        .extracting(SearchReply::getTruncated)
        .containsOnly(true);
    assertThat(paths(many)).hasSize(10_000).startsWith("/many/00001").endsWith("/many/10000");
    assertThat(wide.getMatchesCount()).isBetween(2_000, 2_100);
    assertThat(deep.getMatchesCount()).isEqualTo(Search.MAX_DEPTH);
    assertThat(root.glob("/deep", "*").getTruncated()).isFalse();
  }
}
