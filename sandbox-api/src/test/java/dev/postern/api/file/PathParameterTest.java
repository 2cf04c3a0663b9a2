package dev.postern.api.file;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.postern.api.http.ApiError;
import io.vertx.core.http.HttpServerRequest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PathParameterTest {
  @ParameterizedTest
  @ValueSource(strings = {"path=/a%Fm", "path=/100%", "path=/a&b%=c"})
  void aStrayPercentSignIsRefused(String query) {
    var request = Reflection.newProxy(HttpServerRequest.class, (_, _, _) -> query);

    assertThatThrownBy(() -> PathParameter.of(request))
        .isInstanceOf(ApiError.class)
        .hasMessageContaining("percent-encoded");
  }
}
