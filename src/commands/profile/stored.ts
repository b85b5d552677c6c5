import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckedProject } from '../../check/checked.ts';
import { fileName } from '../../model/file-names.ts';
import { personalFields } from '../../profile/personal.ts';
import { hiding, type Profile } from '../../profile/profile.ts';
import { profileText, readProfile } from '../../profile/stored.ts';
import { writeWhole } from '../output/write-whole.ts';

export const profilesFolder = 'profiles';

const pathOf = (source: string) => `${profilesFolder}/${fileName(source)}.json`;

/** Gives the path that it wrote, from the project folder. */
export function storeProfile(root: string, profile: Profile): string {
  writeWhole(join(root, pathOf(profile.source)), profileText(profile));
  return pathOf(profile.source);
}

/** The stored profiles, by source. A column that has become personal since, or is declared no more, shows no value. */
export function storedProfiles(
  root: string,
  project: Pick<CheckedProject, 'sources' | 'targets'>,
): Map<string, Profile> {
  const profiled = project.sources.filter(({ name }) => existsSync(join(root, pathOf(name))));
  const personal = profiled.length > 0 ? personalFields(project) : new Map();
  return new Map(
    profiled.map(({ name, columns }) => {
      const profile = readProfile(new TextDecoder().decode(readFileSync(join(root, pathOf(name)))), pathOf(name));
      const open = new Set(columns.flatMap((field) => (personal.has(field) ? [] : field.name)));
      return [name, hiding(profile, (column) => !open.has(column))];
    }),
  );
}
