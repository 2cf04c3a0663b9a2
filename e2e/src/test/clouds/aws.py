"""boto3. AwsClientsTest says what each mode does."""
import os, sys
import boto3

KEY = "/a b+c/ü%2F"

if sys.argv[1] == "s3":
    s3 = boto3.client("s3")
    s3.list_buckets()
    for name in "small", "large":
        s3.put_object(Bucket="reports", Key=name + KEY, Body=open(name, "rb"))
    s3.upload_file("parts", "reports", "parts" + KEY)
    for each in s3.list_objects_v2(Bucket="reports")["Contents"]:
        print(each["Key"])
    for name in "small", "large", "parts":
        s3.download_file("reports", name + KEY, name + ".back")
else:
    print(boto3.client("sts").get_caller_identity()["Arn"])
    print(boto3.client("dynamodb").get_item(TableName="notes", Key={"id": {"S": "1"}})["Item"]["note"]["S"])
    print(boto3.client("sqs").send_message(QueueUrl=os.environ["QUEUE"], MessageBody="hello")["MD5OfMessageBody"])
