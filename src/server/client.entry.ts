// `glovebox/client`: sessions kept by the home's server, so that a program shares its taint and its loaded detector.
export { type ConnectOptions, connectGuard, type RemoteGuard } from './client.ts'
