package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.CommandException.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.proto.ExecRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A request to run a command, checked, with the sandbox's defaults filled in. */
record Invocation(List<String> argv, Map<String, String> env, String workDir, Account user) {
  private static final String PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  /** The kernel's limit on one argument or variable, less its closing NUL. */
  private static final int MAX_TEXT_BYTES = (128 << 10) - 1;

  static Invocation of(ExecRequest request, GuestFiles files, IdRange ids) throws IOException {
    if (request.getArgvCount() == 0) {
      throw invalid("the command is empty");
    }
    request.getArgvList().forEach(argument -> checkText("the command", argument));
    request.getEnvMap().forEach(Invocation::checkVariable);
    checkText("the working folder", request.getWorkDir());

    Account user = files.account(request.getUser(), ids);
    String workDir = files.workDir(request.getWorkDir(), user);

    Map<String, String> env = Trust.variables();
    env.putAll(Map.of("PATH", PATH, "HOME", user.home(), "USER", user.name(), "LANG", "C.UTF-8"));
    if (request.getInput() == ExecRequest.Input.INPUT_TERMINAL) {
      env.put("TERM", "xterm-256color");
    }
    env.putAll(request.getEnvMap());
    return new Invocation(request.getArgvList(), env, workDir, user);
  }

  private static void checkVariable(String name, String value) {
    if (name.isEmpty() || name.contains("=")) {
      throw invalid("a variable's name is empty, or holds '='");
    }
    checkText("the variable " + name, name + "=" + value);
  }

  private static void checkText(String what, String text) {
    if (text.indexOf('\0') >= 0) {
      throw invalid(what + " holds a NUL character");
    }
    if (text.getBytes(UTF_8).length > MAX_TEXT_BYTES) {
      throw invalid(what + " is longer than Linux's limit of " + MAX_TEXT_BYTES + " bytes");
    }
  }
}
