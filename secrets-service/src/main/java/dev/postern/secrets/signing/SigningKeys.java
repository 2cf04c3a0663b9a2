package dev.postern.secrets.signing;

import dev.postern.secrets.vault.Documents;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** The one signing key, at {@code signing/callbacks}. It is made on first use and never changes. */
@Singleton
public class SigningKeys {
  private static final String PATH = "signing/callbacks";

  private final Documents documents;
  private volatile @Nullable SigningKey known;

  public SigningKeys(Documents documents) {
    this.documents = documents;
  }

  public SigningKey current() {
    SigningKey key = known;
    if (key == null) {
      key = SigningKey.fromDocument(documents.readOrCreate(PATH, SigningKey::newDocument));
      known = key;
    }
    return key;
  }
}
