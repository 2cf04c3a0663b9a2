package dev.postern.bench.api;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import dev.postern.e2e.Stack;
import java.util.List;

/** A page of 100 boxes, from a workspace that has just those and from one that has 10,000. */
final class Listing implements Workload {
  @Override
  public void run(Lab lab) {

    Stack stack = lab.stack();
    Box box = stack.api().box();
    box.api().send("POST", box.path() + "/stop", "").ok();
    // The small table comes again last, to show what the first owed to a cold JVM.
    for (int rows : List.of(100, 10_000, 100)) {
      stack.query(copies(box, rows));
      new Latency("A list of 100 boxes from %,d rows".formatted(rows), lab.effort().calls())
          .bySdk("list", box)
          .report();
      stack.query("delete from sandbox where name like 'copy-%'");
    }
    box.delete();
  }

  /** Rows alone, copied from a stopped box. With no revision, their node is not told of them. */
  private static String copies(Box box, int rows) {
    return """
    create temporary table copies as
      select sandbox.*, gen_random_uuid() as new_id from sandbox, generate_series(2, %2$d) where id = '%1$s';
    update copies set id = new_id, name = 'copy-' || new_id, revision = 0,
      created_at = created_at - random() * interval '1 day';
    alter table copies drop new_id;
    insert into sandbox select * from copies;
    insert into stored_config (sandbox_id, document)
      select id, document from copies, stored_config where sandbox_id = '%1$s';
    analyze
    """
        .formatted(box.id(), rows);
  }
}
