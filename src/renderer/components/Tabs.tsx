import { buildRouteUrl } from './navigation.ts';

interface TabsProps {
  /** Each `path` is a route, such as `settings/privacy`. */
  tabs: { path: string; title: string }[];
  currentPath: string;
}

/** Links between the sections of one entry in the sidebar. */
export const Tabs = ({ tabs, currentPath }: TabsProps) => (
  <nav className="tabs" aria-label="Sections">
    {tabs.map(({ path, title }) => (
      <a key={path} href={buildRouteUrl(path)} aria-current={path === currentPath || undefined}>
        {title}
      </a>
    ))}
  </nav>
);
