package dev.postern.peer;

import java.util.HashMap;
import java.util.Map;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.Level;
import org.jboss.logmanager.Logger;

/** The values of a log line that a collector reads. They appear under {@code mdc}. */
public final class Fields {
  private final Map<String, String> values = new HashMap<>();

  /** An empty value is left out. */
  public Fields with(String name, Object value) {
    if (!value.toString().isEmpty()) {
      values.put(name, value.toString());
    }
    return this;
  }

  public void log(String category, String message) {
    var line =
        new ExtLogRecord(
            Level.INFO, message, ExtLogRecord.FormatStyle.NO_FORMAT, Fields.class.getName());
    line.setMdc(values);
    Logger logger = Logger.getLogger(category);
    if (logger.isLoggable(Level.INFO)) {
      logger.log(line);
    }
  }
}
