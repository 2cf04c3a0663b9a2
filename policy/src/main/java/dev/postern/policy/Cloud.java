package dev.postern.policy;

import java.util.regex.Pattern;

/** The hosts that a cloud rule authenticates. */
public enum Cloud implements Hosts {
  AWS {
    @Override
    public boolean contains(Host host) {
      return AwsEndpoint.of(host).isPresent();
    }
  },
  GOOGLE {
    @Override
    public boolean contains(Host host) {
      return host instanceof HostName name
          && name.isBelow(APIS)
          && !TOKEN_SERVICES.matcher(name.value()).matches();
    }
  };

  private static final HostName APIS = new HostName("googleapis.com");

  /**
   * They take credentials in the body, under regional and mTLS names too, and need none of ours.
   */
  private static final Pattern TOKEN_SERVICES =
      Pattern.compile(
          "([a-z0-9-]+-)?(oauth2|sts)(\\.mtls|\\.[a-z0-9-]+\\.rep(\\.mtls)?)?\\.googleapis\\.com");
}
