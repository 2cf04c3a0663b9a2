# shellcheck shell=bash
# The AWS CLI. AwsClientsTest says what each mode does.
set -e
key='a b+c/ü%2F'
case $1 in
  s3)
    aws s3 ls >/dev/null
    aws s3 cp --quiet small "s3://reports/small/$key"
    aws s3api put-object --bucket reports --key "large/$key" --body large >/dev/null
    aws s3 cp --quiet parts "s3://reports/parts/$key"
    aws s3 ls --recursive s3://reports | cut -c32-
    for name in small large parts; do aws s3 cp --quiet "s3://reports/$name/$key" $name.back; done
    ;;
  services)
    aws sts get-caller-identity --output text --query Arn
    aws dynamodb get-item --table-name notes --key '{"id": {"S": "1"}}' --output text --query Item.note.S
    aws sqs send-message --queue-url "$QUEUE" --message-body hello --output text --query MD5OfMessageBody
    ;;
esac
