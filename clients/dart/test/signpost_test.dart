// Runs against the server that .ci/clients sets up.
import 'dart:io';

import 'package:signpost/signpost.dart';

final origin = Platform.environment['ORIGIN']!;
final referrer = Platform.environment['REFERRER']!;
final client = Signpost(
  origin: Uri.parse(origin),
  platform: AppPlatform.android,
  token: Platform.environment['APP_TOKEN'],
);

class MemoryFlag implements InstallFlag {
  bool _value = false;

  @override
  bool isSet() => _value;

  @override
  void set() => _value = true;
}

void expect(Object? actual, Object? wanted) {
  if (actual != wanted) throw StateError('got $actual, not $wanted');
}

Future<ErrorKind?> failureOf(Future<Object?> call) =>
    call.then<ErrorKind?>((_) => null, onError: (Object error) => (error as SignpostException).kind);

Future<void> resolvesALink() async {
  final opening = await client.resolve('$origin/p/caf%C3%A9?ref=mail');
  expect(opening.params['id'], 'café');
  expect(opening.query['ref'], 'mail');
  expect(opening.deepLink, 'shop://product/caf%C3%A9?sp_click=${opening.clickId}');
  expect(await failureOf(client.resolve('$origin/missing')), ErrorKind.notFound);
  expect(await failureOf(client.resolve('$origin/locked')), ErrorKind.denied);
  expect((await client.resolve('$origin/locked', password: 'sesame')).url, 'https://shop.example/');
}

Future<void> redeemsAnInstallOnce() async {
  final silent = await ServerSocket.bind(InternetAddress.loopbackIPv4, 0);
  final offline = Signpost(
    origin: Uri.parse('http://127.0.0.1:${silent.port}'),
    platform: AppPlatform.android,
    timeout: const Duration(milliseconds: 500),
  );
  final redeemed = MemoryFlag();
  expect(await failureOf(offline.redeemInstall(redeemed, () => referrer)), ErrorKind.timeout);
  await silent.close();
  expect(await failureOf(offline.redeemInstall(redeemed, () => referrer)), ErrorKind.network);

  final opening = await client.redeemInstall(redeemed, () => referrer);
  expect(opening?.sharedBy, 'ada');
  expect(opening?.params['id'], '42');
  expect(await client.redeemInstall(redeemed, () => throw StateError('the referrer was read again')), null);
  expect(await client.redeemInstall(MemoryFlag(), () => referrer), null);
  expect(await offline.redeemInstall(MemoryFlag(), () => 'a shopping list'), null);
}

Future<void> makesAShareLink() async {
  const note = '"Hi"\n😀';
  final url = await client.share(
    'https://shop.example/',
    deepLink: 'shop://invite',
    sharedBy: 'bob',
    data: {'note': note},
  );
  final opening = await client.resolve(url);
  expect((opening.deepLink, opening.sharedBy, opening.data['note']), ('shop://invite', 'bob', note));
  expect(await failureOf(client.share('https://elsewhere.example/')), ErrorKind.invalid);
}

Future<void> main() async {
  await resolvesALink();
  await redeemsAnInstallOnce();
  await makesAShareLink();
}
