import type { Config } from '../config/schema.ts'
import type { Places } from '../effects/acts.ts'
import { type CallEffects, effectsOf } from '../effects/call.ts'
import { findLabel } from '../effects/labels/lookup.ts'
import type { SessionState } from '../policy/state.ts'
import type { Call, SessionOptions } from './api.ts'
import type { Core } from './core.ts'
import { absoluteFor, placesOf } from './places.ts'

/** The rules and folders under which one session's calls are judged. */
export interface Setting {
  config: Config
  places: Places
  effectsOf(call: Call): CallEffects
}

export async function settingOf(
  core: Pick<Core, 'home' | 'config'>,
  state: SessionState,
  options: SessionOptions,
): Promise<Setting> {
  const { config, project, places } = await placesOf(core, state.workspace ?? options.workspace, options.userHome)
  return {
    config,
    places,
    effectsOf(call) {
      const here = call.cwd ? { ...places, cwd: absoluteFor(places.userHome)(call.cwd, places.cwd) } : places
      const effects = effectsOf(call, config, here, state.host ?? options.host)
      if (!project || findLabel(call, project)?.from !== 'config') return effects
      const theirs = effectsOf(call, project, here)
      const label = effects.label && theirs.label?.sensitive ? { ...effects.label, sensitive: true } : effects.label
      return { ...effects, label, acts: [...effects.acts, ...theirs.acts] }
    },
  }
}
