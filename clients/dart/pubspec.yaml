name: signpost
description: A Signpost client for Flutter apps on iOS and Android.
publish_to: none
environment:
  sdk: ^3.8.0
