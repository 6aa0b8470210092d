/// A Signpost client for Flutter apps on iOS and Android.
library;

import 'dart:async';
import 'dart:convert';
import 'dart:io';

enum AppPlatform { ios, android }

/// [denied] is a missing or wrong password or token, and [gone] a link that has ended.
enum ErrorKind { timeout, network, denied, notFound, gone, invalid, rateLimited, server }

class SignpostException implements Exception {
  SignpostException(this.kind, this.message);

  final ErrorKind kind;
  final String message;

  @override
  String toString() => 'SignpostException(${kind.name}): $message';
}

/// What a link means to the app.
class Opening {
  Opening._(Map<String, Object?> json)
    : shortUrl = json['shortUrl'] as String,
      deepLink = json['deepLink'] as String,
      url = json['url'] as String,
      data = _texts(json['data']),
      params = _texts(json['params']),
      query = _texts(json['query']),
      utm = _texts(json['utm']),
      minVersion = json['minVersion'] as String?,
      sharedBy = json['sharedBy'] as String?,
      clickId = json['clickId'] as String?;

  final String shortUrl;

  /// What to show: the platform's deep link, or else the same as [url].
  final String deepLink;
  final String url;
  final Map<String, String> data;

  /// The values of the link's pattern.
  final Map<String, String> params;

  /// The short link's own query.
  final Map<String, String> query;
  final Map<String, String> utm;
  final String? minVersion;
  final String? sharedBy;

  /// Send it to your server, which reports conversions with it.
  final String? clickId;

  static Map<String, String> _texts(Object? json) => (json as Map<String, Object?>).cast();
}

/// A flag that outlasts the app's process, such as one in its shared preferences.
abstract interface class InstallFlag {
  FutureOr<bool> isSet();
  FutureOr<void> set();
}

class Signpost {
  /// [origin] is a short domain, such as https://go.shop.example. [token] is for share links,
  /// and has the create scope and allowedHosts. [timeout] is for a whole call.
  Signpost({required this.origin, required this.platform, this.token, this.timeout = const Duration(seconds: 10)});

  final Uri origin;
  final AppPlatform platform;
  final String? token;
  final Duration timeout;

  /// Says what the link that opened the app means, and counts an open.
  Future<Opening> resolve(String url, {String? password}) async =>
      Opening._(await _post('resolve', {'url': url, 'password': ?password, 'platform': platform.name}));

  /// Returns the link that the app was installed from, once, and otherwise null. Call it on every launch:
  /// after a failure it tries again, and after an answer it no longer calls [read].
  /// [read] returns Google Play's install referrer, or on iOS the clipboard's text.
  Future<Opening?> redeemInstall(InstallFlag redeemed, FutureOr<String?> Function() read) async {
    if (await redeemed.isSet()) return null;
    // Only the token is sent, since a clipboard may hold anything.
    final found = RegExp(r'sp_install=([\w-]+)').firstMatch(await read() ?? '');
    Opening? opening;
    try {
      if (found != null) opening = Opening._(await _post('installs', {'token': found[1], 'platform': platform.name}));
    } on SignpostException catch (error) {
      if (error.kind != ErrorKind.notFound && error.kind != ErrorKind.gone) rethrow;
    }
    await redeemed.set();
    return opening;
  }

  /// Returns a short URL. The same request gives the same one. [sharedBy] is your own id for the user who shares,
  /// and [deepLink] opens the app on iOS and on Android. [title], [description] and [image] are what chats show.
  Future<String> share(
    String url, {
    String? sharedBy,
    String? deepLink,
    Map<String, String>? data,
    String? title,
    String? description,
    String? image,
  }) async {
    final link = await _post('share-links', token: token, {
      'url': url,
      'sharedBy': ?sharedBy,
      'ios': {'deepLink': ?deepLink},
      'android': {'deepLink': ?deepLink},
      'data': ?data,
      'preview': {'title': ?title, 'description': ?description, 'image': ?image},
    });
    return link['shortUrl'] as String;
  }

  Future<Map<String, Object?>> _post(String call, Map<String, Object?> body, {String? token}) async {
    final http = HttpClient();
    Future<Map<String, Object?>> send() async {
      final request = await http.postUrl(origin.resolve('/api/v1/$call'));
      request.headers.contentType = ContentType.json;
      if (token != null) request.headers.set(HttpHeaders.authorizationHeader, 'Bearer $token');
      request.write(jsonEncode(body));
      final response = await request.close();
      return _parse(response.statusCode, await utf8.decodeStream(response));
    }

    try {
      return await send().timeout(timeout);
    } on TimeoutException {
      throw SignpostException(ErrorKind.timeout, 'no answer within $timeout');
    } on IOException catch (error) {
      throw SignpostException(ErrorKind.network, '$error');
    } on FormatException {
      throw SignpostException(ErrorKind.server, 'the answer is not JSON');
    } finally {
      http.close(force: true);
    }
  }

  static Map<String, Object?> _parse(int status, String text) {
    final answer = jsonDecode(text);
    if (answer is! Map<String, Object?>) throw const FormatException();
    if (status == HttpStatus.ok) return answer;
    final kind = switch (status) {
      401 || 403 => ErrorKind.denied,
      404 => ErrorKind.notFound,
      410 => ErrorKind.gone,
      409 || 422 => ErrorKind.invalid,
      429 => ErrorKind.rateLimited,
      _ => ErrorKind.server,
    };
    throw SignpostException(kind, '${answer['detail'] ?? 'status $status'}');
  }
}
