// Lists the buckets, with Google's Java library and its default credentials.
import com.google.cloud.storage.StorageOptions;

void main() {
  StorageOptions.getDefaultInstance().getService().list().iterateAll().forEach(bucket -> IO.println(bucket.getName()));
}
