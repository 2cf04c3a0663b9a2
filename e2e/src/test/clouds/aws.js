// The AWS SDK for JavaScript. AwsClientsTest says what each mode does.
const { createReadStream } = require("node:fs");
const { writeFile } = require("node:fs/promises");

const KEY = "/a b+c/ü%2F";
const object = (name) => ({ Bucket: "reports", Key: name + KEY });

const modes = {
  async s3() {
    const { S3 } = require("@aws-sdk/client-s3");
    const { Upload } = require("@aws-sdk/lib-storage");
    const s3 = new S3();
    await s3.listBuckets();
    for (const name of ["small", "large"]) {
      await s3.putObject({ ...object(name), Body: createReadStream(name) });
    }
    await new Upload({ client: s3, params: { ...object("parts"), Body: createReadStream("parts") } }).done();
    (await s3.listObjectsV2({ Bucket: "reports" })).Contents.forEach(({ Key }) => console.log(Key));
    for (const name of ["small", "large", "parts"]) {
      await writeFile(`${name}.back`, (await s3.getObject(object(name))).Body);
    }
  },

  async services() {
    const { STS } = require("@aws-sdk/client-sts");
    const { DynamoDB } = require("@aws-sdk/client-dynamodb");
    const { SQS } = require("@aws-sdk/client-sqs");
    console.log((await new STS().getCallerIdentity()).Arn);
    console.log((await new DynamoDB().getItem({ TableName: "notes", Key: { id: { S: "1" } } })).Item.note.S);
    console.log((await new SQS().sendMessage({ QueueUrl: process.env.QUEUE, MessageBody: "hello" })).MD5OfMessageBody);
  },

  async bedrock() {
    const { BedrockRuntime } = require("@aws-sdk/client-bedrock-runtime");
    const reply = await new BedrockRuntime().invokeModel({ modelId: "m-v1:0", body: "{}" });
    console.log(reply.body.transformToString());
  },
};

modes[process.argv[2]]();
