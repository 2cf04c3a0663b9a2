"""Prints the signature that botocore gives a request. Usage: signature.py REQUEST_JSON BODY_FILE"""
import json, sys
from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

seen = json.loads(sys.argv[1])
request = AWSRequest(seen["method"], seen["url"], seen["headers"], open(sys.argv[2], "rb").read())
request.context["timestamp"] = seen["headers"]["x-amz-date"]
kind = S3SigV4Auth if seen["service"].startswith("s3") else SigV4Auth
auth = kind(Credentials("", seen["secret"]), seen["service"], seen["region"])
print(auth.signature(auth.string_to_sign(request, auth.canonical_request(request)), request))
